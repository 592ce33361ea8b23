"""WARC records, written out by hand, and a reader that keeps the errors."""

from guidenb import read_pages

HTML = "text/html; charset=euc-jp"


def record(url, body, *headers, status="200 OK", kind=HTML, warc=(), type="response", before=""):
    lines = [f"{before}HTTP/1.1 {status}", f"Content-Type: {kind}", *headers, "", ""]
    block = "\r\n".join(lines).encode() + body if status else body
    head = [
        *("WARC/1.1", f"WARC-Type: {type}", f"WARC-Target-URI: {url}", *warc),
        *("Content-Type: application/http; msgtype=response", f"Content-Length: {len(block)}"),
    ]
    return "\r\n".join([*head, "", ""]).encode() + block + b"\r\n\r\n"


def read(path, content=None):
    """The pages and the error messages of a file, which is first written if `content` is given."""
    if content is not None:
        path.unlink(missing_ok=True)  # Some file systems take milliseconds to overwrite.
        path.write_bytes(content)
    errors = []
    return list(read_pages(path, errors.append)), list(map(str, errors))
