import { type Bytes, call, type Handle, orNone, present, start } from "./core/addon.js";
import * as c from "./core/c.js";
import { Closable } from "./core/closable.js";
import { hasStatus } from "./core/errors.js";
import { readOptions } from "./core/options.js";
import { Pool, Single, untilClosed } from "./core/owner.js";
import { run } from "./core/turns.js";
import { absolute, type Json, parse, type Path } from "./core/values.js";
import { type AbortOptions, WAIT_OPTIONS, type WaitOptions } from "./core/wait.js";
import { Changes } from "./watch.js";

export interface MailboxInfo {
  name: string;
  path: string;
  messages: number;
  held: number;
  bytes: number;
  mostMessages: number;
  mostBytes: number;
  locks: "kernel" | "file";
  hasReceiver: boolean;
  retired: boolean;
}

export interface SendOptions extends WaitOptions {
  /** If this key was used lately, nothing is added, and the result is the first message's number. */
  once?: string | undefined;
  /** Fail with "not_found" unless a live receiver is attached. */
  needReceiver?: boolean;
}

export interface MailboxSettings extends WaitOptions {
  mostMessages?: number;
  mostBytes?: number;
  /** Use lock files, which lets other machines share the mailbox. */
  lockFiles?: boolean;
}

/** A message that no other receiver gets meanwhile. Closing it without acknowledging it puts it back. */
export class Message extends Closable {
  readonly data: Buffer;
  readonly sequence: number;
  /** How often it has been delivered, including this time. */
  readonly deliveries: number;
  readonly #owner: Single<"message">;

  /** @internal */
  constructor(handle: Handle<"message">) {
    const owner = new Single("message", handle, c.message_free);
    super(owner);
    this.#owner = owner;
    const [data, sequence, deliveries] = call(c.message_read, handle);
    this.data = present(data);
    this.sequence = sequence;
    this.deliveries = deliveries;
  }

  /** Removes the message from its mailbox durably, and closes it. After a failure it may be called again. */
  async acknowledge(): Promise<void> {
    await this.#owner.run(c.message_acknowledge);
    this.#owner.markSpent();
    void this.close();
  }
}

let mailboxCount = 0;

/** A durable queue of messages between processes. */
export class Mailbox extends Closable implements AsyncIterable<Message> {
  readonly #senders: Pool<"mailbox">;
  // These are kept apart, since a handle that has received is what attaches us as a receiver.
  readonly #receivers: Pool<"mailbox">;
  readonly #sendKey: string;
  readonly #receiveKey = `receive\0${String(++mailboxCount)}`;

  /** Touches no file. The first send or receive creates the mailbox. */
  constructor(directory: Path, name: string) {
    const path = absolute(directory);
    const pool = (): Pool<"mailbox"> =>
      new Pool("mailbox", () => call(c.mailbox_open, path, name), c.mailbox_free, c.mailbox_set_cancel);
    const [senders, receivers] = [pool(), pool()];
    super(senders, receivers);
    this.#senders = senders;
    this.#receivers = receivers;
    this.#sendKey = ["send", path.toString("latin1"), name].join("\0");
  }

  /** Describes the mailboxes in a directory. Those that cannot be read come last. */
  static async list(directory: Path): Promise<(MailboxInfo | { path: string; error: Json })[]> {
    return parse(await run(c.mailbox_list, directory));
  }

  /** Gives the message's sequence number, once it is on disk. A string is sent as UTF-8. */
  async send(data: Bytes, options: SendOptions = {}): Promise<number> {
    const flags = readOptions(options, [...WAIT_OPTIONS, "once"], { needReceiver: c.MAILBOX_NEED_RECEIVER });
    const once = orNone(options.once);
    return this.#senders.contend(this.#sendKey, options, (mailbox, timeout) =>
      start(c.mailbox_send, mailbox, data, once, flags, timeout),
    );
  }

  /** Waits for the oldest message that no receiver holds. */
  async receive(options: WaitOptions = {}): Promise<Message> {
    readOptions(options, WAIT_OPTIONS);
    const message = await this.#receivers.contend(this.#receiveKey, options, (mailbox, timeout) =>
      start(c.mailbox_receive, mailbox, timeout),
    );
    return new Message(message);
  }

  /**
   * Yields messages until the mailbox is closed, or is retired and empty. Acknowledge or close each. If the loop ends
   * early, its last message is closed.
   */
  async *messages(options: AbortOptions = {}): AsyncGenerator<Message, void> {
    readOptions(options, ["signal"]);
    let current: Message | undefined;
    try {
      for await (current of untilClosed(this.#receivers, () => this.receive(options))) {
        yield current;
        current = undefined;
      }
    } catch (error) {
      if (!hasStatus(error, "refused")) throw error;
    } finally {
      await current?.close();
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Message, void> {
    return this.messages();
  }

  /** Sets the mailbox's limits for every process. */
  async configure(settings: MailboxSettings): Promise<void> {
    const flags = readOptions(settings, [...WAIT_OPTIONS, "mostMessages", "mostBytes"], {
      lockFiles: c.MAILBOX_LOCK_FILES,
    });
    const { mostMessages = 0, mostBytes = 0 } = settings;
    await this.#senders.contend(this.#sendKey, settings, (mailbox, timeout) =>
      start(c.mailbox_configure, mailbox, mostMessages, mostBytes, flags, timeout),
    );
  }

  /** Refuses all further sends, for good. */
  async retire(options: WaitOptions = {}): Promise<void> {
    readOptions(options, WAIT_OPTIONS);
    await this.#senders.contend(this.#sendKey, options, (mailbox, timeout) =>
      start(c.mailbox_retire, mailbox, timeout),
    );
  }

  /** Reports when a receive, or a send that found the mailbox full, may now succeed. */
  changes(): Changes {
    return new Changes((watch, tag) => this.#senders.run(c.mailbox_watch, watch, tag));
  }
}
