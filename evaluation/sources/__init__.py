"""From folders, archives and uploads to lines and tables, whatever format they hold."""
