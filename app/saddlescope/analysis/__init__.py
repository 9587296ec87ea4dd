"""What runs mean: verdicts, single steps, maps of many runs, tuning, and batch sizes."""
