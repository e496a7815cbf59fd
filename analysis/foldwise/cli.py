"""The `foldwise` command. Each subcommand imports what it needs only when it runs."""

import argparse
import codecs
import io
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
    codecs.register_error("plainly", _plainly)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plainly")
    try:
        status = options.run(options) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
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


def _plainly(error: UnicodeError) -> tuple[str, int]:
    """For output that is not UTF-8, as when it is redirected on Windows."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].replace("→", "->").replace("−", "-").replace("›", ">")
    return text.encode("ascii", "backslashreplace").decode(), error.end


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
    command("init", _init, "make a site, or add foldwise to an existing Quarto project").add_argument(
        "folder", metavar="DIR", type=Path
    )
    command("new", _new, "add a post with a small working study").add_argument("slug", metavar="SLUG")
    compute = command(
        "compute", _compute, "run the studies and check their pages, publishing nothing", fits=True
    )
    compute.add_argument("slugs", metavar="SLUG", nargs="*", help="by default, every post")
    diff = command("diff", _diff, "show what has changed since a post's latest version", fits=True)
    diff.add_argument("slug", metavar="SLUG")
    release = command("release", _release, "freeze a post as its next version", fits=True)
    release.add_argument("slug", metavar="SLUG")
    release.add_argument("-m", "--message", metavar="TEXT", required=True, help="what changed, for readers")
    verify = command(
        "verify",
        _verify,
        "recompute with nothing remembered, and compare with the latest versions",
        fits=True,
    )
    verify.add_argument("slugs", metavar="SLUG", nargs="*", help="by default, every released post")
    verify.add_argument(
        "--raw", action="store_true", help="start from the recordings, not the stored features"
    )
    hook = command("hook", _hook, "run by Quarto in each render")
    hook.add_argument("when", choices=["before", "studies", "print", "after"])
    hook.add_argument("posts", nargs="*")
    return top


def _audit(options: argparse.Namespace) -> int:
    from foldwise.auditing.command import run

    return run(options)


def _init(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import config_of
    from foldwise.publishing.quarto import find_quarto
    from foldwise.publishing.site.adoption import adopt
    from foldwise.publishing.site.scaffold import init_site

    if not config_of(options.folder):
        init_site(options.folder)
        print(f"Made a site in {options.folder}. In that folder, run `quarto preview` or `quarto render`.")
    elif changes := adopt(options.folder):
        print("Added foldwise to this Quarto project.", *changes, sep="\n  ")
        print(
            "Start a post with `foldwise new SLUG`, or give any page a `study:` in its front matter.\n"
            "From now on, foldwise must be installed wherever the site is rendered."
        )
    else:
        print("This project is set up for foldwise already, so nothing was changed.")
    try:
        find_quarto()
    except FoldwiseError as error:
        print(error)


def _new(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import find_root, shown
    from foldwise.publishing.site.scaffold import add_post

    post, changes = add_post(find_root(), options.slug)
    print(f"Made {shown(post.page, post.root)} and its study, {shown(post.study, post.root)}.")
    sys.stdout.writelines(f"  {change}\n" for change in changes)


def _compute(options: argparse.Namespace) -> None:
    from foldwise.publishing.checks.proof import proof_of
    from foldwise.publishing.project import find_root, named_post, posts_of
    from foldwise.publishing.versions.store import versions_of

    root = find_root()
    posts = [named_post(root, slug) for slug in options.slugs]
    for post in posts or posts_of(root):
        versions_of(post)  # refuses a damaged one
    for index in range(len(posts) or 1):
        with proof_of(root, posts[index] if posts else None, "render") as proof:
            proof.check()
            for document in proof.documents:
                if proof.outcome(document.post):
                    print(f"{document.post.slug}: its study ran, and its checks pass.")


def _diff(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import find_root, named_post
    from foldwise.publishing.versions.release import diff

    print(diff(named_post(find_root(), options.slug)))


def _release(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import find_root, named_post
    from foldwise.publishing.versions.release import is_ignored_by_git, release

    post = named_post(find_root(), options.slug)
    version = release(post, options.message)
    folder = f"{post.name}/versions/{version.name}/"
    print(f"Released {post.slug} {version.name}. Commit {folder}, then render.")
    if is_ignored_by_git(version):
        print(f"Git ignores that folder, so add it with: git add --force {folder}")


def _verify(options: argparse.Namespace) -> int:
    from foldwise.publishing.project import find_root, named_post, posts_of
    from foldwise.publishing.versions.release import verify

    root = find_root()
    return verify([named_post(root, slug) for slug in options.slugs] or posts_of(root), options.raw)


def _hook(options: argparse.Namespace) -> None:
    from foldwise.publishing.project import find_root
    from foldwise.publishing.site import hooks

    if options.when == "studies":
        hooks.during_render(find_root(), options.posts)
    elif options.when == "print":
        from foldwise.publishing.site.paper import answer

        print(answer(find_root(), sys.stdin.buffer.read()))
    else:
        (hooks.before_render if options.when == "before" else hooks.after_render)(find_root())
