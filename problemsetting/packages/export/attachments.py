"""The attachments, for the judges that hand out single files and no folders."""

from problemsetting.packages.export.contents import Contents, zipped
from problemsetting.packages.export.problem import ExportProblem


def without_folders(problem: ExportProblem, keep: str = "") -> Contents:
    """The attachments, with each folder but `keep` as a zip of the same name."""
    files, folders = Contents(), dict[str, dict[str, bytes]]()
    for name, blob in problem.attachments.items():
        folder, slash, _ = name.partition("/")
        if slash and folder != keep:
            folders.setdefault(folder, {})[name] = problem.engine.store.read(blob)
        else:
            files[name] = blob
    for folder, members in folders.items():
        if f"{folder}.zip" in files:
            what = f"both attachments/{folder}/ and attachments/{folder}.zip, since it takes a folder only as a zip"
            raise problem.refusal(what, "Rename one.")
        files[f"{folder}.zip"] = zipped(members)
    return files
