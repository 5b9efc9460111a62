"""How the operator has set a server up."""

import hashlib
import ipaddress
import re
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from sarcover.core.errors import SettingError
from sarcover.workspace.home import Workspace

OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
OPENSTREETMAP_CREDIT = "© OpenStreetMap contributors"
# A host may have a range of servers in it, as in mt{0-3}.google.com.
_ORIGIN = re.compile(r"(https?://)([\w-]*\{\w-\w\}[\w-]*\.)?([\w.-]+|\[[\da-f:]+\])(:\d+)?(?=[/?]|$)", re.ASCII)


def check_addresses(base_map: str | None, url: str | None) -> None:
    if base_map and not (_ORIGIN.match(base_map) and all(re.search(rf"\{{-?{axis}\}}", base_map) for axis in "zxy")):
        raise SettingError(f"--base-map {base_map} should be none, or a tile address such as {OPENSTREETMAP}.")
    if url and not _ORIGIN.fullmatch(url.removesuffix("/")):
        raise SettingError(f"--url {url} should be like https://maps.example.org, with no path.")


@dataclass(frozen=True)
class Site:
    """`url` is the address at which users reach it, where that has a name other than localhost."""

    home: Workspace
    base_map: str | None = OPENSTREETMAP
    credit: str = OPENSTREETMAP_CREDIT
    url: str | None = None

    @cached_property
    def cookie(self) -> str:
        """Cookies know no ports, so each workspace on a host has a name of its own."""
        return "sarcover_" + hashlib.sha256(bytes(self.home.root)).hexdigest()[:8]

    @property
    def is_secure(self) -> bool:
        return bool(self.url and self.url.startswith("https"))

    def answers_to(self, host: str) -> bool:
        """Not to any name, or a stranger's page could point its own at this machine, and so pass for ours."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in ("localhost", self.url and urlsplit(self.url).hostname) or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def headers(self) -> dict[str, str]:
        """For every answer that does not set its own."""
        match = _ORIGIN.match(self.base_map or "")
        tiles = f" {match[1]}{'*.' if match[2] else ''}{match[3]}{match[4] or ''}" if match else ""
        return {
            "content-security-policy": f"default-src 'self'; img-src 'self' data: blob:{tiles}; object-src 'none'; "
            "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
            "x-content-type-options": "nosniff",
            # OpenStreetMap's terms ask for the origin.
            "referrer-policy": "strict-origin-when-cross-origin",
            "cross-origin-resource-policy": "same-origin",
            "cache-control": "no-store",
        }
