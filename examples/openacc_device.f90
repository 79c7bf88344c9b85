! Which GPU runs my OpenACC code? Lists them, chooses the one named on the command line, and runs a loop there.
!
!    gfortran -fopenacc $(pkg-config --variable=includedir whichgpu)/whichgpu/whichgpu_openacc.f90 \
!        openacc_device.f90 $(pkg-config --libs whichgpu) && ./a.out K40
program openacc_device
   use, intrinsic :: iso_fortran_env, only: error_unit
   use whichgpu_openacc
   implicit none
   type(whichgpu_offload_device), allocatable :: gpus(:)
   type(whichgpu_offload_device) :: used
   character(len=500) :: wanted, message
   integer :: i, stat, total

   call whichgpu_acc_devices(gpus, stat, message)
   call stop_on_failure()
   do i = 1, size(gpus)
      print '(a, 1x, i0, 5a, i0, a, i0, a)', gpus(i)%vendor, gpus(i)%number, ": ", gpus(i)%name, ", driver ", &
         gpus(i)%driver, ", ", gpus(i)%free_memory/2**20, " of ", gpus(i)%memory/2**20, " MiB free"
   end do

   if (command_argument_count() > 0) then
      call get_command_argument(1, wanted)
      call whichgpu_acc_select(wanted, stat=stat, errmsg=message)
      call stop_on_failure()
   end if

   total = 0
   !$acc parallel loop reduction(+:total)
   do i = 1, 1000
      total = total + i
   end do
   print '(a, i0)', "the sum is ", total

   call whichgpu_acc_current(used, stat, message)
   call stop_on_failure()
   print '(4a)', "ran on ", used%name, ", ", used%id

contains

   subroutine stop_on_failure()
      if (stat == 0) return
      write (error_unit, '(a)') trim(message)
      stop 1
   end subroutine

end program
