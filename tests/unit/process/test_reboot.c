/* Telling an earlier boot of this machine from a kernel that runs beside ours. */
#include "helpers.h"

#include <inttypes.h>
#include <sys/mount.h>

#define OTHER_BOOT "0123456789abcdef0123456789abcdef"
#define ID "00112233445566778899aabbccddeeff\n"
#define ADDRESS "02:00:00:00:00:01\n"
#define PCI "pci0000:00/0000:00:03.0"

struct machine {
    const char *id;
    const char *host;
    const char *bus; /* of its network adapter */
    const char *address;
    const char *wireless_address;
};

static const struct machine original = {ID, "one", PCI, ADDRESS, NULL};

/* Gives the verdict there on `identity` or, for NULL, an identity from there. */
static char *on_machine(struct machine machine, const char *identity)
{
    CHECK_INT(run("rm -rf sys; mkdir -p etc sys/class/net sys/devices/%s/eth0/phy80211 && "
                  "ln -s ../../devices/%s/eth0 sys/class/net/eth0",
                  machine.bus, machine.bus)
                  .status,
              0);
    write_file("etc/machine-id", machine.id);
    write_file("sys/class/net/eth0/address", machine.address);
    if (machine.wireless_address)
        write_file("sys/class/net/eth0/phy80211/macaddress", machine.wireless_address);
    pid_t container;
    IN_CONTAINER (container, machine.host) {
        CHECK(mount("etc", "/etc", NULL, MS_BIND, NULL) == 0 &&
              mount("sys", "/sys", NULL, MS_BIND, NULL) == 0);
        write_file("answer", identity ? checked(identity) : identity_of(1));
    }
    CHECK_INT(finish_child(container), 0);
    return read_file("answer");
}

/* The identity of a process that started so long after a boot that began so long before ours. */
static char *from_other_boot(struct machine machine, uint64_t boot_seconds_before, int start_seconds_after)
{
    const char *identity = on_machine(machine, NULL);
    const uint64_t stamp = strtoull(field_of(identity, ID_MACHINE), NULL, 10);
    identity = with_field(identity, ID_MACHINE, text("%" PRIu64, stamp ? stamp - boot_seconds_before : 0));
    return with_field(with_field(identity, ID_TICKS, text("%d", start_seconds_after * 100)), ID_BOOT,
                      OTHER_BOOT);
}

TEST(a_process_from_before_this_machines_reboot_has_exited)
{
    const char *identity = from_other_boot(original, 1000, 990);
    CHECK_STR(on_machine(original, identity), "exited other_boot");
    struct machine edited = original;
    edited.id = "\xEF\xBB\xBF 00112233445566778899AABBCCDDEEFF\r\n";
    CHECK_STR(on_machine(edited, identity), "exited other_boot");
}

TEST(a_random_wireless_address_does_not_hide_a_reboot)
{
    const char *identity = from_other_boot((struct machine){ID, "one", PCI, "06:01\n", ADDRESS}, 1000, 5);
    CHECK_STR(on_machine((struct machine){ID, "one", PCI, "06:02\n", ADDRESS}, identity),
              "exited other_boot");
}

TEST(a_process_that_started_during_our_boot_is_on_another_kernel)
{
    CHECK_STR(on_machine(original, from_other_boot(original, 1000, 1010)), "uncertain other_machine");
    CHECK_STR(on_machine(original, from_other_boot(original, 0, 0)), "uncertain other_machine");
    CHECK_STR(checked(with_field(identity_of(getpid()), ID_BOOT, OTHER_BOOT)), "uncertain other_machine");
}

TEST(a_clone_is_another_machine)
{
    const char *identity = from_other_boot(original, 1000, 5);
    const struct machine clones[] = {{ID, "one", PCI, "02:00:00:00:00:02\n", NULL},
                                     {ID, "two", PCI, ADDRESS, NULL},
                                     {"ff112233445566778899aabbccddeeff\n", "one", PCI, ADDRESS, NULL}};
    for (size_t i = 0; i < COUNT(clones); i++)
        CHECK_STR(on_machine(clones[i], identity), "uncertain other_machine");
}

TEST(what_any_machine_could_show_proves_no_reboot)
{
    const struct machine machines[] = {{"", "one", PCI, ADDRESS, NULL},
                                       {"uninitialized\n", "one", PCI, ADDRESS, NULL},
                                       {"00000000000000000000000000000000\n", "one", PCI, ADDRESS, NULL},
                                       {"00112233445566778899aabbccddeeff x\n", "one", PCI, ADDRESS, NULL},
                                       {ID, "one", "virtual/net", ADDRESS, NULL},
                                       {ID, "one", PCI "/usb1", ADDRESS, NULL},
                                       {ID, "one", PCI, "00:00:00:00:00:00\n", NULL}};
    for (size_t i = 0; i < COUNT(machines); i++)
        CHECK_STR(on_machine(machines[i], from_other_boot(machines[i], 1000, 5)), "uncertain other_machine");
}
