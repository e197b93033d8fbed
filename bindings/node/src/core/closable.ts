/** An object with resources in the library. Close it, or declare it with `using` or `await using`. */
export abstract class Closable implements Disposable, AsyncDisposable {
  readonly #owners: { close(): Promise<void> }[];

  protected constructor(...owners: { close(): Promise<void> }[]) {
    this.#owners = owners;
  }

  /**
   * Frees the resources, and never fails. Calls that are running finish first, but those that wait for another process
   * fail with the status "state", as do all later calls.
   */
  async close(): Promise<void> {
    await Promise.all(this.#owners.map((owner) => owner.close()));
  }

  [Symbol.dispose](): void {
    void this.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
