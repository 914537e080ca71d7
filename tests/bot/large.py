"""Messages up to a size, of the shapes that cost the most to read."""


def repeated(size, part, first="", last=""):
    """As many numbered parts as fit."""
    parts, total = [first], len(first) + len(last)
    while (total := total + len(text := part.replace("#N", str(len(parts))))) <= size:
        parts.append(text)
    return "".join(parts) + last


def documented_class(size):
    method = (
        '    def get_#N(self, x: int) -> int:\n        """Gives x and #N more.\n\n'
        '        >>> Big().get_#N(0)\n        #N\n        """\n        return x + #N\n\n'
    )
    return repeated(size, method, "class Big:\n")


def doctested_functions(size):
    function = 'def add_#N(x):\n    """\n    >>> add_#N(0)\n    #N\n    """\n    return x + #N\n\n\n'
    return repeated(size, function)
