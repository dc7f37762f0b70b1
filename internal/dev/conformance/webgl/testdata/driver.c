// Stands in for a Unity game: in each frame it makes the calls that BrowserTransport.cs makes.
// It is just enough of a client to join, resume, and send each Blob back. The test writes
// jslib.h from the C# declarations, so a call with other arguments than theirs does not compile.
#include <assert.h>
#include <emscripten.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "jslib.h"

enum { CONNECTING, CONNECTED };
enum { CONTROL = 255, HELLO = 1, WELCOME = 4, PING = 6, PONG = 7, RESUME = 17, RESUMED = 18, LEAVE = 19 };
enum { HEADER_SIZE = 6, RESUMED_SIZE = 10, SECRET_AT = 21 };

// Each stream is kept whole, so its length is its count. That also makes the memory grow.
typedef struct {
  uint8_t *bytes;
  uint32_t length;
} Stream;

static Stream sent, received, answer;
static uint32_t handled; // how much of received
static uint8_t secret[16];
static int socket, missing, texting;
static int has_opened, resuming, resumes, has_queued;

static void append(Stream *stream, const void *bytes, uint32_t count) {
  stream->bytes = realloc(stream->bytes, stream->length + count);
  memcpy(stream->bytes + stream->length, bytes, count);
  stream->length += count;
}

static uint32_t number_at(const uint8_t *bytes) {
  uint32_t number;
  memcpy(&number, bytes, 4);
  return number;
}

static void send_message(Stream *log, uint8_t class, uint8_t flag, const void *content, uint32_t size) {
  uint32_t start = log->length;
  append(log, (uint8_t[]){class, flag}, 2);
  append(log, &size, 4);
  append(log, content, size);
  GamewireSend(socket, log->bytes + start, log->length - start);
  has_queued |= GamewireQueued(socket) > 0;
}

static void greet(void) {
  if (!resuming) {
    static const char hello[] = "GWIR\x02" DIGEST "\x01\0\0\0" "\x03key";
    send_message(&sent, CONTROL, HELLO, hello, sizeof hello - 1);
    return;
  }
  uint8_t resume[20];
  memcpy(resume, secret, 16);
  memcpy(resume + 16, &received.length, 4);
  Stream uncounted = {0};
  send_message(&uncounted, CONTROL, RESUME, resume, sizeof resume);
  free(uncounted.bytes);
}

// Sends a Blob with what the server cannot see for itself, and leaves.
static void report_and_leave(void) {
  char blob[128];
  blob[0] = sprintf(blob + 1, "refused=%d missing=%d text=%d resumes=%d queued=%d grown=%d", GamewireOpen("ftp://127.0.0.1/"),
                    GamewireState(missing), GamewireState(texting), resumes, has_queued, __builtin_wasm_memory_size(0) * 65536 > FIRST_MEMORY);
  send_message(&sent, 1, 1, blob, 1 + blob[0]);
  send_message(&sent, CONTROL, LEAVE, "", 0);
  GamewireClose(missing);
  GamewireClose(texting);
  GamewireClose(socket);
  emscripten_cancel_main_loop();
  socket = 0;
}

static void handle(uint8_t class, uint8_t flag, const uint8_t *content, uint32_t size) {
  if (class != CONTROL && size == 1) report_and_leave();
  else if (class != CONTROL) send_message(&sent, class, flag, content, size);
  else if (flag == WELCOME) memcpy(secret, content + SECRET_AT, 16);
  else if (flag == PING) send_message(&sent, CONTROL, PONG, (uint32_t[]){number_at(content), received.length}, 8);
}

static void receive(const uint8_t *bytes, int count) {
  append(resuming ? &answer : &received, bytes, count);
  if (resuming && answer.length >= RESUMED_SIZE) {
    assert(answer.bytes[1] == RESUMED);
    uint32_t confirmed = number_at(answer.bytes + HEADER_SIZE);
    if (confirmed < sent.length) GamewireSend(socket, sent.bytes + confirmed, sent.length - confirmed);
    append(&received, answer.bytes + RESUMED_SIZE, answer.length - RESUMED_SIZE);
    resuming = 0;
    resumes++;
  }
  while (socket && received.length - handled >= HEADER_SIZE) {
    const uint8_t *message = received.bytes + handled;
    uint32_t size = number_at(message + 2);
    if (size > received.length - handled - HEADER_SIZE) return;
    handled += HEADER_SIZE + size;
    handle(message[0], message[1], message + HEADER_SIZE, size);
  }
}

static void frame(void) {
  static uint8_t input[10000]; // a size that splits the browser's messages unevenly
  int state = GamewireState(socket);
  if (state == CONNECTED && !has_opened) {
    has_opened = 1;
    greet();
  }
  while (socket) {
    int count = GamewireReceive(socket, input, sizeof input);
    if (count == 0) break;
    receive(input, count);
  }
  if (!socket || state == CONNECTING || state == CONNECTED) return;
  GamewireClose(socket);
  socket = GamewireOpen(SERVER "/game");
  has_opened = answer.length = 0;
  resuming = 1;
}

int main(void) {
  missing = GamewireOpen(SERVER "/missing");
  texting = GamewireOpen(SERVER "/text");
  socket = GamewireOpen(SERVER "/game");
  emscripten_set_main_loop(frame, 60, 0);
}
