"""Changes to what is already stored: erasing, masking again, importing and recovering."""
