import io
import zipfile


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """`files` maps a name to its text or bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()
