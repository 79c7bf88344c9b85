! How much memory can this program get, on the host and on a GPU? The GPU may be named on the command line.
!
!    gfortran free_memory.f90 $(pkg-config --cflags --libs whichgpu-fortran) && ./a.out k40
program free_memory
   use, intrinsic :: iso_c_binding, only: c_int64_t
   use, intrinsic :: iso_fortran_env, only: error_unit
   use whichgpu
   implicit none
   integer(c_int64_t), parameter :: mib = 2**20
   integer(c_int64_t) :: available, total, free
   character(len=500) :: device, message
   integer :: stat

   call whichgpu_host_memory(available, total)
   print '(2(a, i0), a)', "host: ", available/mib, " of ", total/mib, " MiB available"

   call get_command_argument(1, device)
   call whichgpu_memory(available, total, device=device, free=free, stat=stat, errmsg=message)
   if (stat /= whichgpu_ok) then
      write (error_unit, '(a)') trim(message)
      stop 1
   end if
   print '(3(a, i0), a)', "GPU: ", available/mib, " of ", total/mib, " MiB available, ", free/mib, " MiB free"
end program
