apiVersion: v2
name: platform
version: 7.0.0
description: Runs the migrations as a pre-upgrade hook
