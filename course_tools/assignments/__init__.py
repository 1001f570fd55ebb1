"""An assignment: what its source notebook says, and the one way in which it is released."""
