import asyncio

import gjc
from support import Case, few_descriptors


class Mailboxes(Case):
    def setUp(self):
        super().setUp()
        self.mailbox = gjc.Mailbox("mail", "box")
        self.addCleanup(self.mailbox.close)

    def test_messages_are_any_bytes_and_iteration_ends_at_retirement(self):
        sent = [b"", b"a\0b", "é", bytearray(b"\xff"), memoryview(b"view")]
        self.assertEqual([self.mailbox.send(data) for data in sent], [1, 2, 3, 4, 5])
        self.assertRaises(TypeError, self.mailbox.send, 3)
        self.mailbox.retire()
        self.assertRaises(gjc.Refused, self.mailbox.send, b"late")
        received = []
        for message in self.mailbox:
            with message:
                received.append(message.data)
        self.assertEqual(received, [b"", b"a\0b", "é".encode(), b"\xff", b"view"])

    def test_a_message_comes_again_unless_its_block_ends_well(self):
        self.assertEqual([self.mailbox.send(b"job", once="key") for _ in range(2)], [1, 1])
        with self.assertRaises(KeyError), self.mailbox.receive() as message:
            self.assertRaises(gjc.Timeout, self.mailbox.receive, 0)
            raise KeyError
        self.mailbox.receive(0).close()
        receiver = self.start('message = gjc.Mailbox("mail", "box").receive()')
        self.soon(receiver.kill)
        message = asyncio.run(self.mailbox.receive_async())
        self.assertEqual((message.sequence, message.deliveries), (1, 4))
        message.acknowledge()
        self.assertEqual([(box["name"], int(box["messages"])) for box in gjc.mailboxes("mail")], [("box", 0)])

    def test_the_wait_can_time_out_and_be_interrupted(self):
        self.assert_is_a_wait(self.mailbox.receive, self.mailbox.receive_async)
        self.soon(self.mailbox.send, b"late")
        self.assertEqual(self.mailbox.receive().deliveries, 1)

    def test_limits_receivers_and_watching(self):
        sender = gjc.Mailbox("mail", "box")
        sender.configure(most_messages=1)
        self.assertRaises(gjc.NotFound, sender.send, b"1", need_receiver=True)
        self.assertRaises(gjc.Timeout, self.mailbox.receive, 0)
        with self.mailbox.watch(tag="box") as watch:
            sender.send(b"1", need_receiver=True)
            self.assertEqual(watch.next(20), "box")
        self.assertRaises(gjc.LimitExceeded, sender.send, b"2")
        sender.configure(most_messages=2)
        self.mailbox.close()
        self.assertRaises(gjc.NotFound, sender.send, b"2", need_receiver=True)
        self.assertRaises(gjc.WrongState, self.mailbox.receive)

    def test_a_thousand_tasks_share_the_messages(self):
        async def consume():
            received = []
            async for message in self.mailbox:
                async with message:
                    received.append(int(message.data))
            return received

        async def main():
            consumers = asyncio.gather(*(consume() for _ in range(1000)))
            for number in range(100):
                await self.mailbox.send_async(str(number))
            await self.mailbox.retire_async()
            self.assertEqual(sorted(sum(await consumers, [])), list(range(100)))

        with few_descriptors():
            asyncio.run(main())

    def test_a_task_cancelled_at_any_moment_loses_no_message(self):
        self.mailbox.send(b"job")

        async def main():
            for turns in range(60):
                task = asyncio.ensure_future(self.mailbox.receive_async())
                for _ in range(turns):
                    await asyncio.sleep(0)
                if not task.cancel():
                    task.result().close()
                await asyncio.wait([task])
                self.mailbox.receive(0).close()

        asyncio.run(main())
