"""The one way to list, examine and open evidence."""
