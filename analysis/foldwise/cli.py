"""The `foldwise` command. Each subcommand imports what it needs only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from foldwise.errors import FoldwiseError

Command = Callable[[argparse.Namespace], int | None]


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    options = parser(with_audit=arguments[:1] == ["audit"]).parse_args(arguments)
    if getattr(options, "scheduler", None):
        os.environ["FOLDWISE_SCHEDULER"] = options.scheduler  # studies run in processes of their own
    try:
        return options.run(options) or 0
    except FoldwiseError as error:
        print(f"foldwise: {error}", file=sys.stderr)
        return error.exit_code
    except OSError as error:
        print(
            f"foldwise: {error.filename or 'A file'} cannot be used: {error.strerror or error}.",
            file=sys.stderr,
        )
        return 2
    except KeyboardInterrupt:
        print("foldwise: stopped. The next run reuses the steps that finished.", file=sys.stderr)
        return 130


def parser(with_audit: bool = True) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="foldwise", description="Honest model evaluation, published with no typed number."
    )
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Command, summary: str, *, fits: bool = False) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        if fits:
            sub.add_argument("--scheduler", metavar="ADDRESS", help="fit models on this Dask cluster")
        return sub

    audit = command("audit", _audit, "find the honest score of a table or a folder of EEG recordings")
    if with_audit:
        from foldwise.auditing.command import add_arguments

        add_arguments(audit)
    command("init", _init, "make a site").add_argument("folder", metavar="DIR", type=Path)
    command("new", _new, "add a post with a small working study").add_argument("slug", metavar="SLUG")
    compute = command(
        "compute", _compute, "run the studies that are out of date, and check their pages", fits=True
    )
    compute.add_argument("slugs", metavar="SLUG", nargs="*", help="by default, every post")
    diff = command("diff", _diff, "show what has changed since a post's latest version", fits=True)
    diff.add_argument("slug", metavar="SLUG")
    release = command("release", _release, "freeze a post as its next version", fits=True)
    release.add_argument("slug", metavar="SLUG")
    release.add_argument("-m", "--message", metavar="TEXT", required=True, help="what changed, for readers")
    verify = command(
        "verify", _verify, "recompute with no cache and compare with the latest versions", fits=True
    )
    verify.add_argument("slugs", metavar="SLUG", nargs="*", help="by default, every released post")
    verify.add_argument(
        "--raw", action="store_true", help="start from the recordings, not the stored features"
    )
    command("hook", _hook, "run by Quarto around each render").add_argument(
        "when", choices=["before", "after"]
    )
    return top


def _audit(options: argparse.Namespace) -> int:
    from foldwise.auditing.command import run

    return run(options)


def _init(options: argparse.Namespace) -> None:
    from foldwise.publishing.quarto import find_quarto
    from foldwise.publishing.site.scaffold import init_site

    init_site(options.folder)
    print(f"Made a site in {options.folder}. In that folder, run `quarto preview` or `quarto render`.")
    try:
        find_quarto()
    except FoldwiseError as error:
        print(error)


def _new(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import find_root, shown
    from foldwise.publishing.site.scaffold import add_post

    post = add_post(find_root(), options.slug)
    print(f"Made {shown(post.page, post.root)} and its study, {shown(post.study, post.root)}.")


def _compute(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import chosen_posts, find_root
    from foldwise.publishing.site.preparing import prepare

    for post in chosen_posts(find_root(), options.slugs):
        prepare(post)
        print(f"{post.slug}: up to date, and its checks pass.")


def _diff(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import computed_post, find_root
    from foldwise.publishing.site.releasing import diff

    print(diff(computed_post(find_root(), options.slug)))


def _release(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import computed_post, find_root
    from foldwise.publishing.site.releasing import release

    post = computed_post(find_root(), options.slug)
    version = release(post, options.message)
    print(f"Released {post.slug} {version.name}. Commit {post.name}/versions/{version.name}/, then render.")


def _verify(options: argparse.Namespace) -> int:
    from foldwise.publishing.project import chosen_posts, find_root
    from foldwise.publishing.site.releasing import verify

    return verify(chosen_posts(find_root(), options.slugs), options.raw)


def _hook(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import find_root
    from foldwise.publishing.site.hooks import after_render, before_render

    (before_render if options.when == "before" else after_render)(find_root())
