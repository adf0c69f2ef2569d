import random
import string

import pytest

from stillroom.source.secrets import MASK, mask


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("push with {} today", "ghp_" + noise(36)),
        ("用{}登录", "ghp_" + noise(40)),
        ("key {}.", "AKIA" + noise(16, string.ascii_uppercase)),
        ("export ANTHROPIC_API_KEY={}", "sk-ant-api03-" + noise(90)),
        ("it is {}", "github_pat_" + noise(82)),
        ("it is {}", "glpat-" + noise(20)),
        ("it is {}", "sk_live_" + noise(99)),
        ("it is {} there", f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}"),
        ("postgres://shop:{}@db.example.com/shop", "p@ss!word"),
        ("curl -H 'Authorization: Bearer {}' example.com", noise(32)),
        ('password = "{}"', "correct horse"),
        ('{{"api_key": "{}"}}', noise(24)),
        ("DB_PASSWORD={} make run", "swordfish"),
        ("AWS_SECRET_ACCESS_KEY={}", noise(40)),
        ("tool --token {} --fast", noise(20) + "1"),
        ("The staging password is {}.", "hunter2x"),
        ("数据库密码是{}，别改", "Abc12345"),
        ("mysql -u root -p{} shop", "letmein"),
        ("a\n{}\nb", f"-----BEGIN RSA PRIVATE KEY-----\n{noise(64)}\n{noise(60)}\n-----END RSA PRIVATE KEY-----"),
        ("cut short\n{}", f"-----BEGIN PRIVATE KEY-----\n{noise(64)}"),
    ],
)
def test_a_secret_goes_and_its_surroundings_stay(template, secret):
    masked = mask(template.format(secret))
    assert masked == template.format(MASK)
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "password = request.form['password']",
        "login(password=password, token=self.token)",
        "def check(password: str, api_key: Optional[str]):",
        "API_KEY=$API_KEY make deploy",
        'token = "("',
        "max_tokens=4096",
        "The password is stored as a hash.",
        "commit 4dadbc3e055ce67a1fd33f220f6858574397d947 at http://example.com:8080/a@b",
        "see the APACHELICENSE file",
        "密码是必填项",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text
