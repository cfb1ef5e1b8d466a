// libresolv's parser of DNS messages.
#pragma once
#include <arpa/nameser.h>
#include <resolv.h>
