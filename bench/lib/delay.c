/*
 * A TCP proxy on loopback that adds time to each round trip, half of it each way. It is in C
 * because Node's timers are no finer than the delay, and it shares the processor with the system
 * under test. Bytes do not wait for earlier ones to be sent, so it adds distance and limits no rate.
 *
 * Usage: delay LISTEN_PORT TARGET_PORT ROUND_TRIP_MICROS
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

struct chunk {
  struct chunk *next;
  long long due_nanos;
  ssize_t size;
  char bytes[];
};

struct direction {
  int from, to;
};

static long long one_way_nanos;
static int target_port;

static long long now_nanos(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static struct sockaddr_in loopback(int port) {
  return (struct sockaddr_in){
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

/* Each direction has a thread, so a peer that does not read holds up nobody else. */
static void *forward(void *argument) {
  struct direction *direction = argument;
  struct pollfd input = {.fd = direction->from, .events = POLLIN};
  struct chunk *first = NULL, *last = NULL;
  char buffer[65536];
  while (input.fd >= 0 || first) {
    long long wait = first ? first->due_nanos - now_nanos() : 0;
    struct timespec timeout = {wait / 1000000000, wait % 1000000000};
    if (first && wait <= 0) {
      struct chunk *due = first;
      first = due->next;
      send(direction->to, due->bytes, due->size, MSG_NOSIGNAL);
      free(due);
    } else if (ppoll(&input, 1, first ? &timeout : NULL, NULL) > 0) {
      long long due_nanos = now_nanos() + one_way_nanos;
      ssize_t size = read(input.fd, buffer, sizeof buffer);
      if (size <= 0) {
        input.fd = -1;
        continue;
      }
      struct chunk *chunk = malloc(sizeof *chunk + size);
      *chunk = (struct chunk){.due_nanos = due_nanos, .size = size};
      memcpy(chunk->bytes, buffer, size);
      *(first ? &last->next : &first) = chunk;
      last = chunk;
    }
  }
  shutdown(direction->to, SHUT_WR);
  return NULL;
}

static void *serve(void *argument) {
  int client = (int)(long)argument, server = socket(AF_INET, SOCK_STREAM, 0), on = 1;
  struct sockaddr_in target = loopback(target_port);
  setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  struct direction requests = {client, server}, answers = {server, client};
  pthread_t other;
  if (connect(server, (struct sockaddr *)&target, sizeof target) == 0 &&
      pthread_create(&other, NULL, forward, &answers) == 0) {
    forward(&requests);
    pthread_join(other, NULL);
  }
  close(client);
  close(server);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fputs("Usage: delay LISTEN_PORT TARGET_PORT ROUND_TRIP_MICROS\n", stderr);
    return 2;
  }
  struct sockaddr_in address = loopback(atoi(argv[1]));
  target_port = atoi(argv[2]);
  one_way_nanos = atoll(argv[3]) * 1000 / 2;
  /* Linux otherwise lets every timer run 50 microseconds late. */
  prctl(PR_SET_TIMERSLACK, 1);
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN)) {
    perror("listen");
    return 1;
  }
  puts("listening");
  fflush(stdout);
  for (;;) {
    long client = accept(listener, NULL, NULL);
    pthread_t thread;
    if (client >= 0 && pthread_create(&thread, NULL, serve, (void *)client) == 0) {
      pthread_detach(thread);
    }
  }
}
