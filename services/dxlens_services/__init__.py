"""The five services, their shared runtime and their launcher."""
