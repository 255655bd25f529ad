"""Who may do what to a photo: one model for both papers and for every site."""
