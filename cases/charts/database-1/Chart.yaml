apiVersion: v2
name: database
version: 1.0.0
description: The database chart before migration 3
