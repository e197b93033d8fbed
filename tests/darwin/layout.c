/* Compiled against the real headers and against the emulation, so that both must have these values and
 * layouts. */
#include <errno.h>
#include <fcntl.h>
#include <libproc.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/acl.h>
#include <sys/attr.h>
#include <sys/event.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <unistd.h>

#define IS(name, value) _Static_assert((name) == (value), #name)
#define SIZE(type, size) IS(sizeof(type), size)
#define AT(type, member, offset) IS(offsetof(struct type, member), offset)

IS(PATH_MAX, 1024);
IS(AT_FDCWD, -2);
IS(O_NOFOLLOW, 0x100);
IS(O_NOCTTY, 0x20000);
IS(O_DIRECTORY, 0x100000);
IS(O_EVTONLY, 0x8000);
IS(O_SYMLINK, 0x200000);
IS(O_NOFOLLOW_ANY, 0x20000000);
IS(O_SEARCH, 0x40000000 | O_DIRECTORY);
IS(FWRITE, 2);
IS(F_NOCACHE, 48);
IS(F_GETPATH, 50);
IS(F_FULLFSYNC, 51);
IS(RENAME_SWAP, 2);
IS(RENAME_EXCL, 4);
IS(EFTYPE, 79);
IS(ENOATTR, 93);
IS(EOPNOTSUPP, 102);
IS(_PC_CASE_SENSITIVE, 11);
IS(UF_NODUMP, 1);
IS(UF_IMMUTABLE, 2);
IS(UF_APPEND, 4);
IS(UF_HIDDEN, 0x8000);
IS(SF_IMMUTABLE, 0x20000);
IS(SF_APPEND, 0x40000);
IS(SF_NOUNLINK, 0x100000);
IS(MNT_LOCAL, 0x1000);
IS(ACL_TYPE_EXTENDED, 0x100);
IS(ATTR_BIT_MAP_COUNT, 5);
IS(ATTR_VOL_INFO, 0x80000000);
IS(ATTR_VOL_CAPABILITIES, 0x20000);
IS(VOL_CAPABILITIES_INTERFACES, 1);
IS(VOL_CAP_INT_RENAME_SWAP, 0x40000);
IS(VOL_CAP_INT_RENAME_EXCL, 0x80000);
IS(EVFILT_READ, -1);
IS(EVFILT_VNODE, -4);
IS(EVFILT_PROC, -5);
IS(EVFILT_TIMER, -7);
IS(EVFILT_USER, -10);
IS(EV_ADD, 1);
IS(EV_DELETE, 2);
IS(EV_ONESHOT, 0x10);
IS(EV_CLEAR, 0x20);
IS(NOTE_DELETE, 1);
IS(NOTE_WRITE, 2);
IS(NOTE_EXTEND, 4);
IS(NOTE_ATTRIB, 8);
IS(NOTE_LINK, 0x10);
IS(NOTE_RENAME, 0x20);
IS(NOTE_REVOKE, 0x40);
IS(NOTE_FUNLOCK, 0x100);
IS(NOTE_EXIT, 0x80000000);
IS(NOTE_FORK, 0x40000000);
IS(NOTE_TRIGGER, 0x1000000);
IS(NOTE_NSECONDS, 4);
IS(NOTE_MACH_CONTINUOUS_TIME, 0x80);
IS(CTL_KERN, 1);
IS(KERN_PROC, 14);
IS(KERN_PROC_ALL, 0);
IS(KERN_PROC_PID, 1);
IS(KERN_PROCARGS2, 49);
IS(MAXCOMLEN, 16);
IS(SRUN, 2);
IS(SSTOP, 4);
IS(SZOMB, 5);
IS(P_TRACED, 0x800);
IS(P_EXEC, 0x4000);
IS(PROC_PIDLISTFDS, 1);
IS(PROC_PIDREGIONPATHINFO, 8);
IS(PROC_PIDVNODEPATHINFO, 9);
IS(PROC_PIDFDVNODEPATHINFO, 2);
IS(PROC_PIDFDPIPEINFO, 6);
IS(PROC_PIDPATHINFO_MAXSIZE, 4096);
IS(PROX_FDTYPE_VNODE, 1);
IS(PROX_FDTYPE_SOCKET, 2);
IS(PROX_FDTYPE_PIPE, 6);

SIZE(struct kevent, 32);
AT(kevent, filter, 8);
AT(kevent, flags, 10);
AT(kevent, fflags, 12);
AT(kevent, data, 16);
SIZE(struct attrlist, 24);
AT(attrlist, volattr, 8);
SIZE(struct kinfo_proc, 648);
AT(kinfo_proc, kp_proc.p_starttime, 0);
AT(kinfo_proc, kp_proc.p_flag, 32);
AT(kinfo_proc, kp_proc.p_stat, 36);
AT(kinfo_proc, kp_proc.p_oppid, 44);
AT(kinfo_proc, kp_proc.p_pid, 40);
AT(kinfo_proc, kp_proc.p_comm, 243);
AT(kinfo_proc, kp_eproc.e_ucred.cr_uid, 420);
AT(kinfo_proc, kp_eproc.e_ppid, 560);
AT(kinfo_proc, kp_eproc.e_pgid, 564);
SIZE(struct proc_fdinfo, 8);
AT(proc_fdinfo, proc_fdtype, 4);
SIZE(struct vinfo_stat, 136);
AT(vinfo_stat, vst_mode, 4);
AT(vinfo_stat, vst_ino, 8);
AT(vinfo_stat, vst_uid, 16);
AT(vinfo_stat, vst_mtime, 40);
AT(vinfo_stat, vst_ctime, 56);
AT(vinfo_stat, vst_birthtime, 72);
AT(vinfo_stat, vst_size, 88);
SIZE(struct vnode_fdinfowithpath, 1200);
AT(vnode_fdinfowithpath, pvip.vip_path, 176);
SIZE(struct pipe_fdinfo, 184);
AT(pipe_fdinfo, pipeinfo.pipe_handle, 160);
SIZE(struct proc_regionwithpathinfo, 1272);
AT(proc_regionwithpathinfo, prp_vip, 96);
SIZE(struct proc_vnodepathinfo, 2352);
SIZE(vol_capabilities_attr_t, 32);
SIZE(audit_token_t, 32);
