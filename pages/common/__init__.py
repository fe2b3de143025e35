"""Navigation, the open visit, and the inputs and displays that several screens use."""
