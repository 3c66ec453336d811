"""The staff side of a small library, as its users reach it."""

import csv
import io
import re
from functools import cache
from unittest import mock
from urllib.parse import urljoin

from argon2 import PasswordHasher, profiles

from litfass.staff import accounts
from litfass.staff.accounts import Accounts, Role
from litfass.staff.donation_check import DonationCheck
from litfass.store.staff.donations import Donations
from litfass.web import create_app

PASSWORD = "correct horse"
TABLE = """Signatur;Titel;Künstler;Jahr;gesperrt;Schlagwort;Spender
P-1;Ball;Binder;1912;;Tanz;Geheimrat
P-2;Messe;;o. J.;;;
P-3;Zirkus;Klinger;1925;;;
P-4;Hetze;Klinger;1938;ja;;
"""
ROLES = ["viewer", "editor", "admin"]


def add_users(store):
    """Each is named after its role. A hash says how it was made, so a cheap one is also quick to check."""
    cheap = PasswordHasher.from_parameters(profiles.CHEAPEST)
    with mock.patch.object(accounts, "_hasher", return_value=cheap):
        for role in ROLES:
            Accounts(store).add(role, Role.parse(role), PASSWORD)


def csrf_token_of(page):
    return re.search(r'name="csrf_token" value="([^"]+)"', page.text)[1]


def sign_in(client, name, password=PASSWORD, **options):
    form = {"name": name, "password": password, "csrf_token": csrf_token_of(client.get("/staff/login"))}
    return client.post("/staff/login", data=form | options.pop("data", {}), **options)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


class Desk:
    def __init__(self, library, **settings):
        self.library = library
        add_users(library.store)
        self.accounts = Accounts(library.store)
        self.app = create_app(store=library.store, segmenter="none", **settings)
        self.visitor = self.app.test_client()
        self.client = cache(self._signed_in)

    def _signed_in(self, role):
        client = self.app.test_client()
        assert sign_in(client, role).status_code == 303
        client.csrf_token = csrf_token_of(client.get("/staff/"))
        return client

    def get(self, path, role="editor"):
        return self.client(role).get(path)

    def post(self, path, form=None, by="editor", **fields):
        """Send a form, and return the page that it leads to. The test client can't follow a relative address."""
        client = self.client(by)
        response = client.post(path, data={"csrf_token": client.csrf_token, **(form or {}), **fields})
        return client.get(urljoin(path, response.location)) if response.location else response

    def at(self, name, action, form=None, **fields):
        return self.post(f"/staff/items/{self.library.id_of(name)}/{action}", form, **fields)

    def set_level(self, name, level):
        return self.at(name, "level", new_level=level, reason="a reason")

    def set_levels(self, search, level, lift=True):
        page = self.get(f"/staff/objects?{search}")
        digest = re.search(r'name="digest" value="(\w+)"', page.text)[1]
        return self.post(
            f"/staff/objects?{search}",
            {"lift": "on"} if lift else {},
            digest=digest,
            new_level=level,
            reason="a reason",
        )

    def correct(self, name, **values):
        page = self.get(f"/staff/items/{self.library.id_of(name)}")
        shown = dict(re.findall(r'name="(was:[^"]+)" value="([^"]*)"', page.text))
        return self.at(name, "record", shown | {f"field:{key}": value for key, value in values.items()})

    def undo(self, position=0):
        """Press one of the log's buttons, counted from the newest."""
        batches = re.findall(r'name="batch" value="([^"]+)"', self.get("/staff/log").text)
        return self.post("/staff/log/undo", batch=batches[position])

    def listed(self, search):
        """The paths in a list of objects."""
        ids = re.findall(r'<li data-id="(\w+)"', self.get(f"/staff/objects?{search}").text)
        return sorted(item.path for item in self.library.collection("staff").items(ids))

    def donate(self, photos, number=None, check=True):
        """Returns the donation's number. The check runs in this process."""
        with mock.patch("litfass.staff.background.start"):
            number = number or int(
                self.post("/staff/donations", name="Estate").request.path.rpartition("/")[2]
            )
            files = [(io.BytesIO(content), name) for name, content in photos.items()]
            self.last_page = self.post(f"/staff/donations/{number}/photos", image=files)
        worker = DonationCheck(self.library.collection("staff"))
        while check and Donations(self.library.store).has_waiting():
            worker.check_some()
        return number
