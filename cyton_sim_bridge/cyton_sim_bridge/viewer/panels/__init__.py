"""The parts of the page. Each adds its controls when made, and has a `refresh()`."""
