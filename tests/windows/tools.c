/* Stand-ins for the commands that the scenarios run: sleep SECONDS, timeout SECONDS sleep SECONDS and
 * setsid --fork sleep SECONDS. */
#include <process.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

int main(int count, const char *const *arguments)
{
    if (count == 2) {
        Sleep(1000 * strtoul(arguments[1], NULL, 10));
        return 0;
    }
    const int how = count == 4 && strcmp(arguments[1], "--fork") == 0 ? _P_NOWAIT : _P_WAIT;
    return count != 4 || _spawnvp(how, arguments[2], arguments + 2) == -1;
}
