"""Recognising another library's objects without importing it, which is slow and seldom needed."""


def is_a(value: object, class_name: str) -> bool:
    return any(kind.__name__ == class_name for kind in type(value).__mro__)
