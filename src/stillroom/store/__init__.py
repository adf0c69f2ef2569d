"""Where things are kept: the home folder, snapshots, the fact cache and the database."""
