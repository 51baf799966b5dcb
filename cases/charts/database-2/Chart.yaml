apiVersion: v2
name: database
version: 2.0.0
description: The database chart after migration 3
