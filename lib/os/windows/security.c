#include "os/windows/security.h"

#include "os/fnv.h"
#include "os/inode.h"
#include "os/memory.h"
#include "os/system.h"
#include "os/windows/file.h"

#include <aclapi.h>

/* No user has this number, nor 0, which stands for a superuser. */
#define UNKNOWN_USER 1U

#define OWNER_MAY_WRITE 0200U
#define READING (FILE_READ_DATA | GENERIC_READ | GENERIC_ALL)
#define WRITING                                                                                         \
    (FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | \
     GENERIC_ALL)

typedef union token_user {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} token_user;

static bool read_user(HANDLE process, token_user *user)
{
    HANDLE token = NULL;
    DWORD size;
    const bool is_read = OpenProcessToken(process, TOKEN_QUERY, &token) &&
                         GetTokenInformation(token, TokenUser, user, sizeof *user, &size);
    if (token)
        CloseHandle(token);
    return is_read;
}

static BOOL CALLBACK read_own_user(INIT_ONCE *once, void *user, void **context)
{
    (void)once;
    (void)context;
    return read_user(GetCurrentProcess(), user);
}

static PSID own_sid(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static token_user user;
    return InitOnceExecuteOnce(&once, read_own_user, &user, NULL) ? user.token.User.Sid : NULL;
}

static uint32_t number_of(PSID sid)
{
    return sid ? (uint32_t)(gjc_fnv(GJC_FNV_START, sid, GetLengthSid(sid)) >> 33) | 2 : UNKNOWN_USER;
}

uint32_t gjc_os_user(void)
{
    return number_of(own_sid());
}

int64_t gjc_win_user_of(HANDLE process)
{
    token_user user;
    return read_user(process, &user) ? (int64_t)number_of(user.token.User.Sid) : -1;
}

/* The system and administrators can take any file, and own those that an elevated program makes. */
static bool counts_as_us(PSID sid)
{
    return IsWellKnownSid(sid, WinLocalSystemSid) || IsWellKnownSid(sid, WinBuiltinAdministratorsSid) ||
           (own_sid() && EqualSid(sid, own_sid()));
}

static bool allow(ACL *list, WELL_KNOWN_SID_TYPE type, DWORD inheritance)
{
    _Alignas(SID) char sid[SECURITY_MAX_SID_SIZE];
    return CreateWellKnownSid(type, NULL, sid, &(DWORD){sizeof sid}) &&
           AddAccessAllowedAceEx(list, ACL_REVISION, inheritance, FILE_ALL_ACCESS, sid);
}

static bool describe_protected(SECURITY_DESCRIPTOR *descriptor, ACL *list)
{
    return InitializeSecurityDescriptor(descriptor, SECURITY_DESCRIPTOR_REVISION) &&
           SetSecurityDescriptorDacl(descriptor, TRUE, list, FALSE) &&
           SetSecurityDescriptorControl(descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
}

gjc_os_result gjc_win_private_security(gjc_win_security *security, bool is_directory)
{
    ACL *list = &security->list.header;
    const DWORD inheritance = is_directory ? OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE : 0;
    const bool is_made = own_sid() && InitializeAcl(list, sizeof security->list, ACL_REVISION) &&
                         AddAccessAllowedAceEx(list, ACL_REVISION, inheritance, FILE_ALL_ACCESS, own_sid()) &&
                         allow(list, WinLocalSystemSid, inheritance) &&
                         allow(list, WinBuiltinAdministratorsSid, inheritance) &&
                         describe_protected(&security->descriptor, list);
    return is_made ? 0 : gjc_win_last_failure();
}

/* Free *descriptor after a failure too. */
static gjc_os_result read_descriptor(gjc_os_handle fd, void **descriptor)
{
    gjc_os_result result = GJC_WIN_FAILURE(ERROR_INSUFFICIENT_BUFFER);
    for (DWORD size = 1024; gjc_win_is(result, ERROR_INSUFFICIENT_BUFFER);) {
        gjc_os_free(*descriptor);
        if (!(*descriptor = gjc_os_alloc(size)))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        const SECURITY_INFORMATION parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
        result = GJC_WIN_CALL("read_security", NULL,
                              GetKernelObjectSecurity(gjc_win_handle(fd), parts, *descriptor, size, &size));
    }
    return result;
}

/* NULL lets everyone do everything. */
static ACL *list_in(void *descriptor)
{
    ACL *list = NULL;
    BOOL is_present = FALSE;
    return GetSecurityDescriptorDacl(descriptor, &is_present, &list, &(BOOL){0}) && is_present ? list : NULL;
}

/* Entries that deny are ignored, so a file may seem more open than it is, and never less. */
static uint32_t rights_of_others(ACL *list, PSID owner)
{
    uint32_t mode = list ? 0 : GJC_WIN_OTHER_USERS;
    void *entry;
    for (DWORD i = 0; list && GetAce(list, i, &entry); i++) {
        ACCESS_ALLOWED_ACE *rule = entry;
        const BYTE type = rule->Header.AceType;
        PSID sid = &rule->SidStart;
        if ((type != ACCESS_ALLOWED_ACE_TYPE && type != ACCESS_ALLOWED_CALLBACK_ACE_TYPE) ||
            (rule->Header.AceFlags & INHERIT_ONLY_ACE) || counts_as_us(sid) ||
            IsWellKnownSid(sid, WinCreatorOwnerRightsSid) || (owner && EqualSid(sid, owner)))
            continue;
        mode |= (rule->Mask & READING ? 0044U : 0) | (rule->Mask & WRITING ? 0022U : 0);
    }
    return mode;
}

gjc_os_result gjc_win_read_security(gjc_os_handle fd, gjc_os_stat *status)
{
    void *descriptor = NULL;
    PSID owner = NULL;
    const gjc_os_result result = read_descriptor(fd, &descriptor);
    if (result == 0)
        (void)GetSecurityDescriptorOwner(descriptor, &owner, &(BOOL){0});
    status->owner = owner && counts_as_us(owner) ? gjc_os_user() : number_of(owner);
    status->mode |= rights_of_others(result == 0 ? list_in(descriptor) : NULL, owner);
    gjc_os_free(descriptor);
    return gjc_os_is(result, GJC_OS_DENIED) || gjc_win_is_missing(result) ? 0 : result;
}

static gjc_os_result set_exact_list(HANDLE file, ACL *list)
{
    SECURITY_DESCRIPTOR descriptor;
    return GJC_WIN_CALL("set_security", NULL,
                        describe_protected(&descriptor, list) &&
                            SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, &descriptor));
}

/* Unless the list is protected, the entries that the directory passes on are added to it. */
static gjc_os_result set_list(gjc_os_handle fd, ACL *list, bool is_protected)
{
    const gjc_os_handle writer = gjc_win_open(fd, ".",
                                              (gjc_win_opening){.call = "set_mode",
                                                                .access = READ_CONTROL | WRITE_DAC,
                                                                .options = FILE_OPEN_REPARSE_POINT});
    if (writer < 0)
        return writer;
    HANDLE file = gjc_win_handle(writer);
    const SECURITY_INFORMATION parts = DACL_SECURITY_INFORMATION | UNPROTECTED_DACL_SECURITY_INFORMATION;
    const gjc_os_result result =
        is_protected ? set_exact_list(file, list)
                     : GJC_WIN_FAILURE(SetSecurityInfo(file, SE_FILE_OBJECT, parts, NULL, NULL, list, NULL));
    gjc_os_close(writer);
    return result;
}

/* A mode only chooses between a private file and one that is as open as its directory makes it. */
gjc_os_result gjc_os_set_mode(gjc_os_handle fd, uint32_t mode)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_fd(fd, &status);
    if (result < 0)
        return result;
    const bool is_private = !(mode & GJC_WIN_OTHER_USERS);
    const bool is_directory = status.type == GJC_OS_TYPE_DIRECTORY;
    gjc_win_security security;
    if (is_private != !(status.mode & GJC_WIN_OTHER_USERS) &&
        (result = gjc_win_private_security(&security, is_directory)) == 0)
        result = set_list(fd, &security.list.header, is_private);
    if (result < 0 || is_directory || !((mode ^ status.mode) & OWNER_MAY_WRITE))
        return result;
    return gjc_win_change_attributes(fd, FILE_ATTRIBUTE_READONLY,
                                     mode & OWNER_MAY_WRITE ? 0 : FILE_ATTRIBUTE_READONLY);
}

/* A number cannot be turned back into an account. */
gjc_os_result gjc_os_try_set_owner(gjc_os_handle fd, uint32_t owner, uint32_t group)
{
    (void)fd;
    (void)group;
    return owner == GJC_OS_SAME_OWNER;
}

gjc_os_result gjc_os_copy_attributes(const char *old_path, const gjc_os_stat *old, gjc_os_handle fd,
                                     bool with_access_lists)
{
    if (!with_access_lists)
        return 0;
    void *descriptor = NULL;
    const gjc_os_handle source = gjc_os_open(GJC_OS_CWD, old_path, GJC_OS_PIN | GJC_OS_NOFOLLOW, 0);
    gjc_os_result result = source < 0 ? source : read_descriptor(source, &descriptor);
    /* A private file stays private, even if its directory has become more open. */
    SECURITY_DESCRIPTOR_CONTROL control = 0;
    if (result == 0 && GetSecurityDescriptorControl(descriptor, &control, &(DWORD){0}))
        result = set_list(fd, list_in(descriptor),
                          (control & SE_DACL_PROTECTED) || !(old->mode & GJC_WIN_OTHER_USERS));
    gjc_os_free(descriptor);
    gjc_os_close(source);
    return gjc_win_is_missing(result) ? 0 : result;
}
