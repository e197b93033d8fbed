"""Makes each language's low-level declarations from the public headers. bindings/generate runs it.

Every module here that defines `emit(api: model.Api) -> dict[str, str]` is an emitter. It returns the text of each of
its files, by the file's path from the top of the repository.
"""
