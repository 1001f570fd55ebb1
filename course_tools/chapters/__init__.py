"""One model of a chapter, from which the site and the PDF are made."""
