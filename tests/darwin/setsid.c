/* The scenarios run "setsid --fork COMMAND...", which macOS lacks. */
#include <unistd.h>

int main(int count, char **arguments)
{
    const pid_t pid = count > 2 ? fork() : -1;
    if (pid == 0 && setsid() >= 0)
        execvp(arguments[2], arguments + 2);
    return pid <= 0;
}
