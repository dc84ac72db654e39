"""Photos and scans, from the chat to the model and back."""

import base64
import io
from contextlib import aclosing, nullcontext

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from agent.models.chat import ChatModel
from agent.models.contract import PICTURE_TOKENS, Listener, Request, Reservation, UserText
from agent.settings.typed import parse_settings
from tests.support.loopback import json_response
from tests.support.model_server import Dialect
from tests.support.saved_files import drawn
from tests.support.script import judging, plan, role_of, step

MENU = {"has_picture": True, "text": "Soup | 4.50\nStew | 12", "description": "Stew has a chilli."}


def menu():
    image = Image.new("RGB", (2400, 800), "white")
    ImageDraw.Draw(image).text((100, 300), "Soup 4.50", "black", ImageFont.load_default(160))
    return image


def photo():
    """As a phone saves it: on its side, with a note of that and of the place."""
    exif = Image.Exif()
    exif[0x112], exif[0x8825] = 6, {1: "N", 2: (48.0, 51.0, 30.0)}
    menu().rotate(90, expand=True).save(file := io.BytesIO(), "JPEG", exif=exif, comment="Paris")
    return file.getvalue()


def pictures_sent(world):
    parts = [p.messages[-1]["content"][0] for p in world.model.prompts if role_of(p) == "see"]
    return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts]


def ask(world, name, data, *more, see=MENU):
    steps = [step("s1", "Read it", "read_file", path=name), *more]
    judge = judging(lambda said, _: ("supported", "Soup | 4.50" if "Soup" in said else "Stew | 12"))
    world.script(
        planner=plan(*steps), see=see, judge=judge, answer="Soup is 4.50 [1]. Stew is 12 [1]."
    )
    return world.start("What is spicy?", uploads=[(name, data)])


@pytest.mark.slow
def test_a_photo_goes_to_the_model_upright_small_and_bare_and_is_kept_as_text(world):
    world.set(PLAINPLAN_CONTEXT_TOKENS=16_000)
    run = world.account.wait(ask(world, "menu.jpg", photo()))
    [sent] = pictures_sent(world)
    picture = Image.open(io.BytesIO(sent))
    assert (picture.width, round(picture.height, -1), dict(picture.getexif())) == (1568, 520, {})
    assert b"Paris" not in sent
    [source] = run.sources.values()
    assert "Stew | 12" in source.passages[0] and "chilli" in source.passages[0]
    assert source.ocr == "Soup 4.50"
    assert [claim.verdict for claim in run.result.claims] == ["supported", "unchecked"]
    assert max(len(event.model_dump_json()) for event in run.events) < 5000


class TextOnly(Dialect):
    refused = 0

    def refusal(self, body):
        if isinstance(body["messages"][-1]["content"], list):
            self.refused += 1
            return json_response({"error": {"message": "unknown variant `image_url`"}}, 400)
        return None


@pytest.mark.slow
def test_a_model_that_refuses_pictures_gets_ocr_and_is_not_asked_again(world):
    world.model.dialect = TextOnly()
    scan = drawn(*[lambda canvas: canvas.drawImage(ImageReader(menu()), 0, 300, 600, 200)] * 2)
    for _ in range(2):
        run = world.account.wait(ask(world, "scan.pdf", scan))
        assert [source.passages for source in run.sources.values()] == [["Soup 4.50"]] * 2
        assert not run.result.gaps
    assert world.model.dialect.refused == 1


@pytest.mark.slow
def test_what_a_model_says_of_a_picture_that_never_reached_it_is_not_kept(world):
    run = world.account.wait(ask(world, "a.jpg", photo(), see=MENU | {"has_picture": False}))
    assert run.sources[1].passages == ["Soup 4.50"]


@pytest.mark.slow
def test_a_search_says_that_the_model_did_not_read_a_picture(world):
    search = step("s1", "Find it", "search_files", query="soup")
    world.script(planner=plan(search), see=MENU | {"has_picture": False})
    world.set(PLAINPLAN_CONTEXT_TOKENS=16_000)
    run = world.ask("What is spicy?", uploads=[("a.jpg", photo())])
    assert any("did not read a.jpg" in event.model_dump_json() for event in run.events)


@pytest.mark.slow
def test_a_query_that_may_come_from_a_picture_needs_consent(world):
    search = step("s2", "Look it up", "web_search", ["s1"], query="stew recipe")
    run = world.account.wait(ask(world, "menu.jpg", photo(), search))
    assert [call.question.kind for call in run.calls.values() if call.question] == ["consent"]


async def test_a_picture_is_priced_by_its_tokens_and_not_by_its_bytes(world):
    estimates = []

    def reserve(estimate):
        estimates.append(estimate.prompt_tokens)
        return nullcontext(Reservation(100))

    async with aclosing(ChatModel(parse_settings(world.values).model)) as model:
        for pictures in ([], [bytes(500_000)]):
            request = Request("", [UserText("Read it.")], pictures=pictures)
            await model.complete(request, Listener(reserve=reserve))
    assert estimates[1] - estimates[0] == PICTURE_TOKENS
