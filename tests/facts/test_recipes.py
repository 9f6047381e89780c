"""The recipes in examples/ give the records that their sample data holds."""

import runpy
from pathlib import Path


def test_job_pages_become_records(examples):
    records = runpy.run_path(str(examples / "job_records.py"))["job_records"](examples / "jobs")
    assert records.assign(source=records["source"].map(lambda path: Path(path).name)).to_numpy().tolist() == [
        ["Data Analyst", "Tolvey Ferries", "Oban", "jobs@tolvey.example", "analyst.html"],
        ["Pastry Chef", "Hotel Varne", "Bergen", "kitchen@varne.example", "chef.txt"],
        ["Field Engineer", "Brannock Turbines Ltd", "Aberdeen", "+44 1632 960123", "engineer.html"],
    ]


def test_a_mailbox_becomes_contacts_and_links(examples):
    recipe = runpy.run_path(str(examples / "contacts.py"))["contacts_and_links"]
    contacts, links = recipe(examples / "office/mail.mbox", examples / "office/pages")
    assert contacts["name"].tolist() == ["Marta Velling", "Ivo Brandt", "Nell Harrow"]
    marta, ivo, _ = contacts.to_dict("records")
    assert marta["addresses"] == "marta@orrisay.example, m.velling@post.example"
    assert (ivo["title"], ivo["employer"], ivo["phone"]) == (
        "Field Engineer",
        "Brannock Turbines Ltd",
        "+44 1632 960202",
    )
    assert (Path(marta["home page"]).name, ivo["home page"]) == ("velling.html", "")
    assert marta["keywords"].startswith("kelp") and ivo["keywords"].startswith("gearbox")
    assert links.set_index(["source", "target"])["messages"].to_dict() == {
        ("Marta Velling", "Ivo Brandt"): 2,
        ("Ivo Brandt", "Marta Velling"): 1,
        ("Ivo Brandt", "Nell Harrow"): 1,
        ("Nell Harrow", "Marta Velling"): 1,
    }
