/* The entry point of MicroPython on an emulated Cortex-M0, in place of the port's REPL.
 *
 * It reads the heap size in KB from the semihosting command line, mounts the host's file
 * "flash.img" as littlefs, and runs `import main`. The exit status is 1 after an exception. */

#include <stdlib.h>
#include <string.h>

#include "extmod/vfs.h"
#include "py/gc.h"
#include "py/runtime.h"
#include "py/stackctrl.h"
#include "shared/runtime/gchelper.h"

enum { SYS_OPEN = 0x01, SYS_WRITE = 0x05, SYS_READ = 0x06, SYS_SEEK = 0x0a };
enum { SYS_FLEN = 0x0c, SYS_GET_CMDLINE = 0x15 };
enum { OPEN_MODE_UPDATE = 3, BLOCK_SIZE = 4096, STACK_LIMIT = 10240 };

static uint32_t heap[MICROPY_HEAP_SIZE / sizeof(uint32_t)];
static uint32_t flash_handle;

/* Make an Arm semihosting call with up to three arguments. */
static uint32_t call_host(uint32_t operation, uint32_t first, uint32_t second, uint32_t third) {
    uint32_t arguments[] = {first, second, third};
    register uint32_t r0 __asm__("r0") = operation;
    register uint32_t *r1 __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
    return r0;
}

/* `args` is (self, block_index, buffer) and an optional offset, as the block protocol defines. */
static mp_obj_t transfer_blocks(uint32_t operation, size_t n_args, const mp_obj_t *args) {
    mp_buffer_info_t buffer;
    mp_get_buffer_raise(args[2], &buffer, MP_BUFFER_READ);
    uint32_t offset = n_args > 3 ? mp_obj_get_int(args[3]) : 0;
    call_host(SYS_SEEK, flash_handle, mp_obj_get_int(args[1]) * BLOCK_SIZE + offset, 0);
    uint32_t remaining = call_host(operation, flash_handle, (uint32_t)buffer.buf, buffer.len);
    return MP_OBJ_NEW_SMALL_INT(remaining ? -1 : 0);
}

static mp_obj_t read_blocks(size_t n_args, const mp_obj_t *args) {
    return transfer_blocks(SYS_READ, n_args, args);
}

static mp_obj_t write_blocks(size_t n_args, const mp_obj_t *args) {
    return transfer_blocks(SYS_WRITE, n_args, args);
}

static mp_obj_t control_device(mp_obj_t self, mp_obj_t operation, mp_obj_t argument) {
    switch (mp_obj_get_int(operation)) {
    case MP_BLOCKDEV_IOCTL_BLOCK_COUNT:
        return MP_OBJ_NEW_SMALL_INT(call_host(SYS_FLEN, flash_handle, 0, 0) / BLOCK_SIZE);
    case MP_BLOCKDEV_IOCTL_BLOCK_SIZE:
        return MP_OBJ_NEW_SMALL_INT(BLOCK_SIZE);
    default:
        return MP_OBJ_NEW_SMALL_INT(0);
    }
}

static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(read_blocks_obj, 3, 4, read_blocks);
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(write_blocks_obj, 3, 4, write_blocks);
static MP_DEFINE_CONST_FUN_OBJ_3(control_device_obj, control_device);
static const mp_rom_map_elem_t flash_method_table[] = {
    {MP_ROM_QSTR(MP_QSTR_readblocks), MP_ROM_PTR(&read_blocks_obj)},
    {MP_ROM_QSTR(MP_QSTR_writeblocks), MP_ROM_PTR(&write_blocks_obj)},
    {MP_ROM_QSTR(MP_QSTR_ioctl), MP_ROM_PTR(&control_device_obj)},
};
static MP_DEFINE_CONST_DICT(flash_methods, flash_method_table);
static MP_DEFINE_CONST_OBJ_TYPE(
    flash_type, MP_QSTR_Flash, MP_TYPE_FLAG_NONE, locals_dict, &flash_methods);
static const mp_obj_base_t flash = {&flash_type};

static size_t read_heap_size(void) {
    char text[16] = "";
    size_t kilobytes = 0;
    call_host(SYS_GET_CMDLINE, (uint32_t)text, sizeof(text), 0);
    for (const char *digit = text; *digit; digit++) {
        kilobytes = 10 * kilobytes + (*digit - '0');
    }
    return MIN(1024 * kilobytes, sizeof(heap));
}

int main(void) {
    static const char path[] = "flash.img";
    flash_handle = call_host(SYS_OPEN, (uint32_t)path, OPEN_MODE_UPDATE, strlen(path));
    mp_stack_ctrl_init();
    mp_stack_set_limit(STACK_LIMIT);
    gc_init(heap, (char *)heap + read_heap_size());
    mp_init();

    nlr_buf_t handler;
    if (nlr_push(&handler)) {
        mp_obj_print_exception(&mp_plat_print, MP_OBJ_FROM_PTR(handler.ret_val));
        exit(1);
    }
    int error = mp_vfs_mount_and_chdir_protected(
        MP_OBJ_FROM_PTR(&flash), MP_OBJ_NEW_QSTR(MP_QSTR__slash_));
    if (error) {
        mp_raise_OSError(-error);
    }
    mp_import_name(MP_QSTR_main, mp_const_none, MP_OBJ_NEW_SMALL_INT(0));
    exit(0);
}

void gc_collect(void) {
    gc_collect_start();
    gc_helper_collect_regs_and_stack();
    gc_collect_end();
}

void nlr_jump_fail(void *value) {
    exit(1);
}

/* littlefs stamps each file with the time, and the port has no clock. */
uint64_t mp_hal_time_ns(void) {
    return 0;
}
