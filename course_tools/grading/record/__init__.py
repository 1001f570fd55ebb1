"""Who is who, what they handed in, and their marks. Reading any of it changes nothing."""
