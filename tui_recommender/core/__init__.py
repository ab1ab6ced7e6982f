"""All computation. It performs no file or terminal I/O."""
