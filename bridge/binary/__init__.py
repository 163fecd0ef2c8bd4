"""From the `llvm` level to objects and libraries, and running them."""
