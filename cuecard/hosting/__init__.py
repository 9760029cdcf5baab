"""An assistant inside a LangChain application: as a Runnable, as a tool, and as middleware."""
