// libgjc for C++11: owning types, and failures as exceptions. Link as for C.
//
// Each method calls the C function of the same name, whose comment gives its guarantees, statuses and flags.
// As in C, one thread at a time may use an object, unless its class says otherwise.
#ifndef GJC_HPP
#define GJC_HPP

#include <gjc/claim.hpp>
#include <gjc/file.hpp>
#include <gjc/gjc.h>
#include <gjc/lock.hpp>
#include <gjc/mailbox.hpp>
#include <gjc/process.hpp>
#include <gjc/rules.hpp>
#include <gjc/skills.hpp>
#include <gjc/store.hpp>

#endif
