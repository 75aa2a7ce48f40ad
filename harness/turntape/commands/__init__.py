"""One module for each subcommand. They read options and print; the work is done elsewhere."""
