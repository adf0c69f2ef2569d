import random

import pytest

from stillroom.source.manifests import is_manifest, package_finder, read_packages
from stillroom.source.text import decode

POM = '<?xml version="1.0" encoding="UTF-8"?><project xmlns="http://maven.apache.org/POM/4.0.0">{}</project>'

# Manifests, and each package's (name, folder) with its dependencies; a leading `dev` marks development ones.
CASES = {
    "pyproject": (
        {
            "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["httpx[h2] >=0.2; os_name == \'nt\'"]\n'
            'optional-dependencies = {yaml = ["PyYAML"], test = ["pytest"]}\n'
            '[dependency-groups]\nlint = ["ruff==1", {include-group = "x"}]\n',
            "docs/requirements.txt": "# pinned\n-r ../base.txt\nsphinx==7.0 \\\n  --hash=sha256:00\n\n",
            "requirements/prod.txt": "gunicorn~=22.0  # server\n./local\n",
        },
        {("shop", ""): {"httpx >=0.2", "PyYAML", "gunicorn ~=22.0", "dev pytest", "dev ruff ==1", "dev sphinx ==7.0"}},
    ),
    "poetry": (
        {
            "a/pyproject.toml": '[tool.poetry]\nname = "a"\n[tool.poetry.dependencies]\npython = "3"\n'
            'rich = {version = "^14"}\n[tool.poetry.group.dev.dependencies]\nmypy = "*"\n'
        },
        {("a", "a"): {"rich ^14", "dev mypy *"}},
    ),
    "setuptools": (
        {
            "a/setup.py": "import setuptools\nNEEDS = ['six>=1']\nraise SystemExit\n"
            "setuptools.setup(name='a', version=read(), install_requires=NEEDS)\n",
            "b/setup.cfg": "[metadata]\nname = b\n[options]\ninstall_requires =\n  attrs\n"
            "[options.extras_require]\ndev = tox\n",
            "b/commands/setup.py": "def setup(name): ...\n",
            "c/Pipfile": '[packages]\nflask = "*"\n',
        },
        {("a", "a"): {"six >=1"}, ("b", "b"): {"attrs", "dev tox"}, ("c", "c"): {"flask *"}},
    ),
    "go": (
        {
            "go.work": "go 1.22\nuse ./a\n",
            "a/go.mod": "module x.io/a\nrequire x.io/one v1.0.0\nrequire (\n\tx.io/two v2.0.0\n"
            "\tx.io/far v1.0.0 // indirect\n)\nexclude (\n\tx.io/bad v1.0.0\n)\n",
        },
        {("x.io/a", "a"): {"x.io/one v1.0.0", "x.io/two v2.0.0"}},
    ),
    "cargo": (
        {
            "Cargo.toml": '[workspace.dependencies]\nserde = {version = "1.0"}\n',
            "a/Cargo.toml": '[package]\nname = "a"\n[dependencies]\nserde.workspace = true\n'
            '[target.unix.dev-dependencies]\nnix = "0.2"\n',
        },
        {("a", "a"): {"serde 1.0", "dev nix 0.2"}},
    ),
    "npm": (
        {
            "pnpm-workspace.yaml": "catalog:\n  zod: 4.10\ncatalogs:\n  tools:\n    vite: ^7\n",
            "tsconfig.json": '{"a": "//x", /* note */ "b": [1,],}',
            "a/package.json": '{"name": "@s/a", "dependencies": {"zod": "catalog:", "b": "npm:c@^1"},'
            ' "devDependencies": {"vite": "catalog:tools"}}',
        },
        {("@s/a", "a"): {"zod 4.10", "b npm:c@^1", "dev vite ^7"}},
    ),
    "maven": (
        {
            "pom.xml": POM.format(
                "<groupId>g</groupId><artifactId>all</artifactId><properties><v>4.1</v></properties>"
                "<dependencyManagement><dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>"
                "<version>${v}</version></dependency></dependencies></dependencyManagement>"
            ),
            "a/pom.xml": POM.format(
                "<parent><groupId>g</groupId></parent><artifactId>a</artifactId><dependencies><dependency>"
                "<groupId>junit</groupId><artifactId>junit</artifactId><scope>test</scope></dependency></dependencies>"
            ),
        },
        {("g:all", ""): set(), ("g:a", "a"): {"dev junit:junit 4.1"}},
    ),
    "gradle": (
        {
            "settings.gradle": "rootProject.name = 'shop'\n",
            "build.gradle": "dependencies { compile group: 'a', name: 'b', version: '1' }\n",
            "gradle/libs.versions.toml": '[versions]\nok = "5"\n[libraries]\n'
            'ok-http = {module = "com.ok:http", version.ref = "ok"}\n',
            "app/ui/build.gradle.kts": 'plugins { id("com.android.library") }\ndependencies {\n'
            '  api(project(":core"))\n  implementation(projects.dataStore)\n  implementation(libs.ok.http)\n'
            '  // api("gone:gone:1")\n  testImplementation("junit:junit:4")\n}\n',
        },
        {
            ("shop", ""): {"a:b 1"},
            (":app:ui", "app/ui"): {
                *(":core", ":data-store", "com.ok:http 5", "dev junit:junit 4", "dev com.android.library")
            },
        },
    ),
    "dotnet": (
        {
            "Directory.Packages.props": '<Project><PackageVersion Include="Serilog" Version="3.1"/></Project>',
            "Web/Shop.Web.csproj": '<Project><ItemGroup><PackageReference Include="Serilog"/>'
            '<ProjectReference Include="..\\Core\\Shop.Core.csproj"/></ItemGroup></Project>',
        },
        {("Shop.Web", "Web"): {"Serilog 3.1", "Shop.Core"}},
    ),
    "composer": (
        {"composer.json": '{"name": "s/shop", "require": {"php": "8", "psr/log": "^3"}, "require-dev": []}'},
        {("s/shop", ""): {"psr/log ^3"}},
    ),
    "ruby": (
        {
            "Gemfile": "gemspec\ngroup :test do\n  if x\n  end\n  gem 'rspec'\nend\ngem 'pg', '~> 1.0', '< 2' # db\n"
            "group :doc do\n  gem 'rdoc'\nend\ngem 'yard', group: :doc\ngem 'puma', group: :production\n",
            "shop.gemspec": 'Gem::Specification.new do |s|\n  s.name = "shop"\n'
            '  s.add_dependency("rack", ">= 3")\nend\n',
        },
        {("shop", ""): {"rack >= 3", "pg ~> 1.0, < 2", "dev rspec", "dev rdoc", "dev yard", "puma"}},
    ),
    "pub": (
        {
            "pubspec.yaml": "name: shop\ndependencies:\n  http: 1.10\n  flutter: {sdk: flutter}\n"
            "dev_dependencies:\n  test:\n"
        },
        {("shop", ""): {"http 1.10", "flutter", "dev test"}},
    ),
    "swift": (
        {
            "Package.swift": 'let package = Package(name: "Shop",\n'
            '  dependencies: [.package(url: "https://x.io/swift-log.git", from: "1.5.0")],\n'
            '  targets: [.target(name: "Core", dependencies: [.product(name: "Logging", package: "swift-log")]),\n'
            '    // .target(name: "Gone"),\n'
            '    .executableTarget(name: "App", dependencies: [.target(name: "Core")], path: "./App/"),\n'
            '    .testTarget(name: "CoreTests", dependencies: ["Core"])])\n'
        },
        {
            ("Core", "Sources/Core"): {"Logging 1.5.0"},
            ("App", "App"): {"Core"},
            ("CoreTests", "Tests/CoreTests"): {"dev Core"},
        },
    ),
    "xcode": (
        {
            "ios/Shop.xcodeproj/project.pbxproj": 'repositoryURL = "https://x.io/a/Kit.git";\n'
            "requirement = {\nkind = upToNextMajorVersion;\nminimumVersion = 5.0.0;\n};",
            "ios/Podfile": "target 'Shop' do\n  pod 'SnapKit', '~> 5'\nend\n",
        },
        {("Shop", "ios"): {"Kit 5.0.0", "SnapKit ~> 5"}},
    ),
    "cmake": (
        {
            "CMakeLists.txt": "PROJECT(shop C) # find_package(Gone)\nfind_package(ZLIB 1.2 REQUIRED)\n",
            "io/CMakeLists.txt": "add_library(io a.c)\ntarget_link_libraries(io PRIVATE ZLIB::ZLIB ${MORE})\n",
        },
        {("shop", ""): {"ZLIB 1.2"}, ("io", "io"): {"ZLIB"}},
    ),
}


def described(packages):
    return {
        (p.name, p.folder): {f"{'dev ' * d.development}{d.name} {d.version}".strip() for d in p.dependencies}
        for p in packages
    }


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_reads_each_ecosystem(case, saved):
    texts, expected = CASES[case]
    assert all(map(is_manifest, texts))
    packages, problems = read_packages({path: decode(saved(text)) for path, text in texts.items()})
    assert (described(packages), problems) == (expected, {})


@pytest.mark.parametrize("path", ["notes.txt", "requirements/a/b.md", "my-package.json", "Gemfile.lock", "go.sum"])
def test_other_files_are_not_manifests(path):
    assert not is_manifest(path)


def test_a_damaged_manifest_never_stops_the_others():
    chance, reported = random.Random(1), 0
    texts = [(path, text) for files, _ in CASES.values() for path, text in files.items()]
    for path, text in texts * 20:
        cut = chance.randrange(len(text))
        damaged = text[:cut] + chance.choice(["", "[", '"', "5", "{}", "\0"]) + text[cut + chance.randrange(12) :]
        packages, problems = read_packages({path: damaged, "other/go.mod": "module kept\n"})
        assert "kept" in [package.name for package in packages]
        assert set(problems) <= {path}
        reported += len(problems)
    assert reported > 50


def test_no_credential_is_kept():
    address = "https://me:hunter2@x.io/a.git"
    packages, problems = read_packages(
        {
            "package.json": f'{{"dependencies": {{"a": "git+{address}", "b": "me:hunter2@x.io:b",'
            ' "c": "x.io/c?t=hunter2"}}',
            "requirements.txt": f"a @ git+{address}\n{address}\ngit+{address}#egg=b\n--index-url {address}\n",
            "Cargo.toml": f'[package]\nname = "a"\n[dependencies]\nb = {{git = "{address}"}}\n',
            "Pipfile": f'[packages]\nc = [{{git = "{address}"}}]\n',
            "Gemfile": f'gem "a", git: "{address}"\n',
            "A.xcodeproj/project.pbxproj": 'repositoryURL = "https://me:hunter2@x.io";\nrequirement = {};',
            "broken/pubspec.yaml": f"name: [a\ngit: {address}: :",
            "broken/setup.cfg": address,
        }
    )
    assert "hunter2" not in repr((packages, problems))
    assert described([p for p in packages if p.ecosystem == "npm"]) == {(".", ""): {"a url", "b url", "c url"}}
    assert set(problems) == {"broken/pubspec.yaml", "broken/setup.cfg"}


def test_a_file_belongs_to_the_nearest_package_of_its_language():
    texts = {"go.mod": "module a\n", "web/package.json": '{"name": "web"}', "web/app/go.mod": "module b\n"}
    find = package_finder(read_packages(texts)[0])
    places = [("web/x.go", "go"), ("web/app/x/y.go", "go"), ("web/app/x.ts", "typescript")]
    assert [find(*place).name for place in places] == ["a", "b", "web"]
    assert find("x.ts", "typescript") is None


@pytest.mark.parametrize(
    "text", ['{"name": "\\ud800"}', '{"bin": {"a": 5}}', "[]", pytest.param("[" * 100_000, id="deep")]
)
def test_json_that_is_no_manifest_is_reported(text):
    packages, problems = read_packages({"package.json": text})
    assert (packages, list(problems)) == ([], ["package.json"])
