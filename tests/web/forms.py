"""Write requests' bodies, and read pages."""

import html
import re

MULTIPART = "multipart/form-data; boundary=boundary"
URLENCODED = "application/x-www-form-urlencoded"
END = b"--boundary--\r\n"


def field(name, content):
    return b'--boundary\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n' % (name.encode(), content)


def file(content, name=b"a.jpg"):
    header = b'--boundary\r\nContent-Disposition: form-data; name="image"; filename="%b"' % name
    return b"%b\r\n\r\n%b\r\n" % (header, content)


def tiles(page):
    return re.findall(r'class="tile" data-id="(\w+)"', page.text)


def form_values(page, name):
    return [html.unescape(value) for value in re.findall(rf'name="{name}" value="([^"]*)"', page.text)]
