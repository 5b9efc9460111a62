"""From a user's label file to a ClassMap on a scene's grid."""
