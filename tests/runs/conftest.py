import pytest

from support.billing import KEYS, BillingVendor


@pytest.fixture
def vendor_of(monkeypatch):
    """Starts a vendor that bills by the makers' caching rules."""
    vendors = []
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)

    def start(*arguments, **options):
        vendors.append(BillingVendor(*arguments, **options))
        return vendors[-1]

    yield start
    for vendor in vendors:
        vendor.close()
