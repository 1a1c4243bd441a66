"""What a look over a whole tree finds beyond the catalog's tables: guests, disks, and files known by their content."""
