"""Operating system services: directories, the store key, file locks and logging."""
