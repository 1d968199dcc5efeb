/* files.h on Windows. */
#include "platform/files.h"

#if defined(_WIN32)

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };
enum { MOST_BYTES_A_CALL = 1 << 30 };
/* Windows will not replace a file that is open, and virus scanners open each new one briefly. */
enum { RENAME_TRIES = 100, RETRY_MS = 10 };

typedef struct wide_path {
    wchar_t text[SCREE_PATH_CAPACITY];
} wide_path;

static scree_file_error error_unless(bool succeeded)
{
    return succeeded ? 0 : (scree_file_error)GetLastError();
}

static scree_file_error widen(const char *path, wide_path *wide)
{
    return error_unless(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide->text,
                                            SCREE_PATH_CAPACITY) > 0);
}

static bool has_attribute(const wide_path *path, DWORD attribute)
{
    DWORD attributes = GetFileAttributesW(path->text);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & attribute);
}

static void set_read_only(const wide_path *path, bool read_only)
{
    DWORD others = GetFileAttributesW(path->text) & ~(DWORD)FILE_ATTRIBUTE_READONLY;
    (void)SetFileAttributesW(path->text, read_only ? others | FILE_ATTRIBUTE_READONLY : others);
}

void scree_system_reason(scree_file_error error, char *text, size_t capacity)
{
    DWORD length = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  (DWORD)error, 0, text, (DWORD)capacity, NULL);
    while (length > 0 && strchr(".\r\n ", text[length - 1])) {
        text[--length] = '\0';
    }
    if (length == 0) {
        (void)snprintf(text, capacity, "Windows error %d", error);
    }
}

static scree_file_error open_regular(const wide_path *path, DWORD access, HANDLE *handle)
{
    if (has_attribute(path, FILE_ATTRIBUTE_DIRECTORY)) {
        return SCREE_FILE_NOT_REGULAR;
    }
    *handle = CreateFileW(path->text, access, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    scree_file_error error = error_unless(*handle != INVALID_HANDLE_VALUE);
    if (!error && GetFileType(*handle) != FILE_TYPE_DISK) {
        (void)CloseHandle(*handle);
        return SCREE_FILE_NOT_REGULAR;
    }
    return error;
}

scree_file_error scree_system_open(const char *path, scree_descriptor *file, uint64_t *size)
{
    wide_path name;
    HANDLE handle = INVALID_HANDLE_VALUE;
    scree_file_error error = widen(path, &name);
    error = error ? error : open_regular(&name, GENERIC_READ, &handle);
    if (error) {
        return error;
    }
    LARGE_INTEGER length = {0};
    error = error_unless(GetFileSizeEx(handle, &length));
    if (error) {
        (void)CloseHandle(handle);
    }
    *file = (scree_descriptor)handle;
    *size = (uint64_t)length.QuadPart;
    return error;
}

void scree_system_close(scree_descriptor file)
{
    (void)CloseHandle((HANDLE)file);
}

static OVERLAPPED place_at(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static DWORD one_call_of(size_t size)
{
    return size < MOST_BYTES_A_CALL ? (DWORD)size : MOST_BYTES_A_CALL;
}

scree_file_error scree_system_read(scree_descriptor file, uint64_t offset, uint8_t *to, size_t size)
{
    DWORD count = 0;
    for (size_t done = 0; done < size; done += count) {
        OVERLAPPED place = place_at(offset + done);
        scree_file_error error = error_unless(
            ReadFile((HANDLE)file, to + done, one_call_of(size - done), &count, &place));
        if (error || count == 0) {
            return error && error != ERROR_HANDLE_EOF ? error : SCREE_FILE_ENDED;
        }
    }
    return 0;
}

scree_file_error scree_system_write(scree_descriptor file, uint64_t offset, const uint8_t *from,
                                    size_t size)
{
    DWORD count = 0;
    scree_file_error error = 0;
    for (size_t done = 0; done < size && !error; done += count) {
        OVERLAPPED place = place_at(offset + done);
        error = error_unless(
            WriteFile((HANDLE)file, from + done, one_call_of(size - done), &count, &place));
    }
    return error;
}

/* ---- Replacing a file ------------------------------------------------------------------------ */

/* Windows names a link's target only through a handle, so one that is absent exists for a moment.
 */
static scree_file_error resolve_link(wide_path *name)
{
    HANDLE handle = CreateFileW(name->text, 0, SHARE_ALL, NULL, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (handle == INVALID_HANDLE_VALUE && GetLastError() == ERROR_FILE_NOT_FOUND) {
        handle = CreateFileW(name->text, DELETE, SHARE_ALL, NULL, CREATE_NEW,
                             FILE_FLAG_DELETE_ON_CLOSE, NULL);
    }
    if (handle == INVALID_HANDLE_VALUE) {
        return error_unless(false);
    }
    DWORD length = GetFinalPathNameByHandleW(handle, name->text, SCREE_PATH_CAPACITY, 0);
    scree_file_error error = error_unless(length > 0);
    (void)CloseHandle(handle);
    return length >= SCREE_PATH_CAPACITY ? SCREE_FILE_NAME_TOO_LONG : error;
}

scree_file_error scree_system_follow_links(const char *path, char target[SCREE_PATH_CAPACITY])
{
    wide_path name;
    scree_file_error error = path[0] == '\0' ? ERROR_PATH_NOT_FOUND : widen(path, &name);
    if (!error && has_attribute(&name, FILE_ATTRIBUTE_REPARSE_POINT)) {
        error = resolve_link(&name);
    }
    return error ? error
                 : error_unless(WideCharToMultiByte(CP_UTF8, 0, name.text, -1, target,
                                                    SCREE_PATH_CAPACITY, NULL, NULL) > 0);
}

scree_file_error scree_system_check_replaceable(const char *path)
{
    wide_path name;
    HANDLE handle = INVALID_HANDLE_VALUE;
    scree_file_error error = widen(path, &name);
    error = error ? error : open_regular(&name, 0, &handle);
    if (!error) {
        (void)CloseHandle(handle);
    }
    return error == ERROR_FILE_NOT_FOUND ? 0 : error;
}

scree_file_error scree_system_open_draft(const char *draft, const char *target,
                                         scree_descriptor *file)
{
    (void)target; /* The folder gives the access rights. */
    wide_path name;
    HANDLE handle = INVALID_HANDLE_VALUE;
    scree_file_error error = 0;
    /* Others may rename the draft but not write to it, which is the lock. */
    for (error = widen(draft, &name); !error; Sleep(RETRY_MS)) {
        handle =
            CreateFileW(name.text, GENERIC_WRITE, FILE_SHARE_DELETE, NULL, CREATE_ALWAYS, 0, NULL);
        if (handle != INVALID_HANDLE_VALUE) {
            *file = (scree_descriptor)handle;
            break;
        }
        error = error_unless(GetLastError() == ERROR_SHARING_VIOLATION);
    }
    return error;
}

scree_file_error scree_system_publish_draft(scree_descriptor file, const char *draft,
                                            const char *target)
{
    wide_path from;
    wide_path to;
    scree_file_error error = widen(draft, &from);
    error = error ? error : widen(target, &to);
    error = error ? error : error_unless(FlushFileBuffers((HANDLE)file));
    if (error) {
        return error;
    }
    /* Nor will it replace one that is read-only. */
    bool read_only = has_attribute(&to, FILE_ATTRIBUTE_READONLY);
    if (read_only) {
        set_read_only(&to, false);
    }
    for (int tries = 1;; tries++, Sleep(RETRY_MS)) {
        error = error_unless(
            MoveFileExW(from.text, to.text, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH));
        bool in_use = error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION;
        if (!in_use || tries == RENAME_TRIES) {
            break;
        }
    }
    if (read_only) {
        set_read_only(&to, true);
    }
    return error;
}

void scree_system_close_draft(scree_descriptor file, const char *unpublished)
{
    wide_path name;
    if (unpublished && !widen(unpublished, &name)) {
        (void)DeleteFileW(name.text);
    }
    scree_system_close(file);
}

#endif
