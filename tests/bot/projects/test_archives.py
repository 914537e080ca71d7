"""Zips as people make them, and zips that must give nothing."""

import random
import struct
import tracemalloc
import zipfile

import pytest

from agentcoder.bot.conversation.drafts import compose
from agentcoder.bot.core.attachments import AttachmentError
from agentcoder.bot.core.incoming import Post, Upload
from agentcoder.bot.core.masking import mask_request
from agentcoder.bot.core.paths import stays_inside
from agentcoder.bot.projects.archives import read_archive
from agentcoder.bot.projects.loading import Projects
from tests.bot.projects.zips import zipped
from tests.servers.git import Repository

APP = {"main.py": "import shop\r\n", "shop/__init__.py": "", "shop/größe.py": "SIZE = 1\n"}
FLAGS, SIZE = 8, 24  # where they stand in an entry of the central directory


def read(data):
    return read_archive(Upload(name="app.zip", data=data))


def altered(data, offset, form, value):
    """With one field of each entry changed."""
    head, *entries = data.split(b"PK\x01\x02")
    entries = [bytearray(b"PK\x01\x02" + entry) for entry in entries]
    for entry in entries:
        struct.pack_into(form, entry, offset, value)
    return head + b"".join(entries)


@pytest.mark.parametrize("seed", range(20))
def test_a_project_is_the_same_however_it_was_zipped(seed):
    rng = random.Random(seed)
    top, slash = rng.choice(["", "./", "my app-main/"]), rng.choice("/\\")
    entries = {top + path: text for path, text in APP.items()}
    litter = [f"__MACOSX/{top}._main.py", ".DS_Store", f"{top}._main.py", f"{top}shop/", f"{top}.git/config"]
    litter += [f"{top}.env", f"{top}keys/id_rsa", f"{top}node_modules/a/index.js"]
    entries |= dict.fromkeys(rng.sample(litter, rng.randrange(len(litter))), "x")
    entries |= {f"{top}logo.png": b"\x89PNG\0"}
    order = rng.sample(list(entries), len(entries))
    method = rng.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
    data = zipped({name.replace("/", slash): entries[name] for name in order}, method)
    unmarked = altered(data, FLAGS, "<H", 0).replace(b"PK\x03\x04\x14\0\0\x08", b"PK\x03\x04\x14\0\0\0")
    assert read(rng.choice([data, unmarked])).files == APP


@pytest.mark.parametrize("seed", range(4))
def test_any_damage_gives_a_refusal_or_files_that_were_there(seed):
    rng, whole, refused = random.Random(seed), zipped(APP), 0
    for _ in range(500):
        data = bytearray(whole)
        for _ in range(rng.randint(1, 4)):
            data[rng.randrange(len(data))] = rng.choice([0, 255, rng.randrange(256)])
        try:
            files = read(bytes(data[: rng.choice([None, None, rng.randrange(len(data))])])).files
        except AttachmentError:
            refused += 1
        else:
            assert files.items() <= APP.items()
    assert 0 < refused < 500


def test_no_name_gives_a_path_that_leaves_the_project():
    rng, taken = random.Random(0), set()
    for _ in range(1500):
        name = "".join(
            rng.choices(["a", "b.py", ".", "..", "/", "\\", "C:", " ", "\n", "é"], k=rng.randint(1, 6))
        )
        try:
            taken |= read(zipped({"main.py": "", name: "x"})).files.keys()
        except AttachmentError as error:
            assert "leaves its folder" in str(error)
    assert len(taken) > 50 and all(stays_inside(path) and path.isprintable() for path in taken)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        *(
            (lambda name=name: zipped(APP | {name: "x"}), "leaves its folder")
            for name in (
                "../up.py",
                "a/../../up.py",
                "..\\up.py",
                "/etc/up.py",
                "C:\\up.py",
                "\\\\host\\up.py",
            )
        ),
        (lambda: altered(zipped(APP), FLAGS, "<H", 0x801), "encrypted"),
        (lambda: zipped(APP, zipfile.ZIP_BZIP2), "Deflate"),
        (lambda: zipped({"zeros.txt": b"0" * 50_000_001}), "limit of 50 MB"),
        (lambda: altered(zipped({"zeros.txt": b"0" * 40_000_000}), SIZE, "<I", 100), "damaged"),
        (lambda: zipped({f"{n}.txt": "0" * 900_000 for n in range(40)}), "limit of 2 MB of text"),
        (lambda: zipped({f"{n}": "" for n in range(10_001)}, zipfile.ZIP_STORED), "limit of 10,000 files"),
        (lambda: zipped({"a/" * 300 + "b.py": ""}), "limit of 400 characters"),
        (lambda: bytes(5_000_001), "limit of 5 MB"),
        (lambda: zipped({".ssh/config": "x"}), "no text file"),
        (lambda: zipped({}), "no text file"),
        (lambda: b"print(1)", "is no zip"),
    ],
)
def test_a_zip_that_is_refused_gives_nothing_and_is_not_inflated(make, said):
    upload = Upload(name="app.zip", data=make())
    tracemalloc.start()
    try:
        request, problems = compose("fix it", [upload])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert said in problems and (request.origin, request.attachments) == (None, ())
    assert peak < 15_000_000


def test_what_the_zips_own_gitignore_names_is_left_out():
    rules = {".gitignore": "/build/\nlocal_*.py\n!local_time.py\n", "shop/.gitignore": "prod.yaml\n"}
    kept = APP | rules | {"local_time.py": "", "prod.yaml": "", "shop/build/a.py": ""}
    ignored = dict.fromkeys(["build/a.py", "shop/local_settings.py", "shop/prod.yaml"], "password = 1")
    assert read(zipped({f"app/{path}": text for path, text in (kept | ignored).items()})).files == kept


@pytest.mark.parametrize(("encoding", "end"), [("utf-16", "\r\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r")])
def test_a_gitignore_holds_however_it_was_saved(encoding, end):
    rules = f"local.py{end}größe.py{end}".encode(encoding)
    files = read(zipped({".gitignore": rules, "local.py": "", "größe.py": "", "main.py": ""})).files
    assert sorted(files) == [".gitignore", "main.py"]


def test_gits_own_zip_is_read_without_its_links(tmp_path):
    repository = Repository(tmp_path / "app", APP)
    (tmp_path / "outside.py").write_text("outside")
    (repository.folder / "link.py").symlink_to("../outside.py")
    repository.git("archive", "--prefix=app-main/", "--output=app.zip", repository.commit({}))
    assert read((repository.folder / "app.zip").read_bytes()).files == APP


async def test_a_package_keeps_its_folder_and_a_file_its_encoding():
    origin = read(zipped({"shop/__init__.py": "", "shop/old.py": "# é €\n".encode("cp1252")}))
    project = await Projects().load(origin)
    assert (project.texts["shop/old.py"], project.encodings) == ("# é €\n", {"shop/old.py": "cp1252"})


def test_a_request_has_one_zip_which_is_the_latest_and_is_masked():
    old, new = (Upload(name=f"{name}.ZIP", data=zipped({"a.py": "key = 'bot-secret'"})) for name in "ab")
    earlier = [Post(id="1", author_id="U", text="see", uploads=(old,))]
    assert compose("fix", [], earlier)[0].origin.name == "a.ZIP"
    request, problems = compose("fix", [new, old], earlier)
    assert request.origin.name == "b.ZIP" and "a.ZIP is over the limit of one zip" in problems
    assert mask_request(request, ["bot-secret"]).origin.files == {"a.py": "key = 'MASKED_SECRET'"}
