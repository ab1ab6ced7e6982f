"""Dense and sparse array routines, independent of users and items."""
