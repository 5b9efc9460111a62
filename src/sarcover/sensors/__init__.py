"""From a stored image to a Scene of linear power."""
