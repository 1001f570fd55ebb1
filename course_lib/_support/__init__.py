"""What the chapters do not teach: argument checks, working in blocks, and progress bars."""
